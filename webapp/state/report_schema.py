"""The tables of reports.db, one script for each version."""

MIGRATIONS = (
    """
    CREATE TABLE reports (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        started_at TEXT NOT NULL, finished_at TEXT, via TEXT NOT NULL, scope TEXT NOT NULL,
        status TEXT NOT NULL, detector TEXT NOT NULL DEFAULT '', note TEXT NOT NULL DEFAULT '',
        errors TEXT NOT NULL DEFAULT '[]', lacking TEXT NOT NULL DEFAULT '[]',
        second_opinion TEXT NOT NULL DEFAULT '', deliveries TEXT NOT NULL DEFAULT '[]',
        listed_bytes INTEGER NOT NULL DEFAULT 0, trimmed INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE report_stores (
        report INTEGER NOT NULL REFERENCES reports ON DELETE CASCADE,
        store TEXT NOT NULL, summary TEXT NOT NULL, PRIMARY KEY (report, store)
    );
    CREATE TABLE report_findings (
        report INTEGER NOT NULL REFERENCES reports ON DELETE CASCADE,
        store TEXT NOT NULL, old TEXT NOT NULL, new TEXT NOT NULL,
        old_text TEXT NOT NULL, new_text TEXT NOT NULL, verdict TEXT NOT NULL, score REAL NOT NULL,
        reason TEXT NOT NULL, loses TEXT NOT NULL, opinion TEXT NOT NULL,
        is_new INTEGER NOT NULL, resolution TEXT NOT NULL
    );
    CREATE INDEX report_findings_by_report ON report_findings (report, store, old);
    CREATE TABLE findings (
        store TEXT NOT NULL, old TEXT NOT NULL, new TEXT NOT NULL, texts TEXT NOT NULL,
        verdict TEXT NOT NULL, score REAL NOT NULL, reason TEXT NOT NULL, loses TEXT NOT NULL,
        spans TEXT NOT NULL, opinion TEXT NOT NULL, PRIMARY KEY (store, old)
    );
    CREATE TABLE baselines (
        store TEXT PRIMARY KEY, report INTEGER NOT NULL, at TEXT NOT NULL,
        contents BLOB NOT NULL, untold TEXT NOT NULL
    );
    CREATE TABLE opinions (
        store TEXT NOT NULL, old TEXT NOT NULL, new TEXT NOT NULL, question TEXT NOT NULL,
        answer TEXT NOT NULL, PRIMARY KEY (store, old, new)
    )
    """,
    # Open findings from before `stale` were suggested without a check of what a purge would lose.
    # They stay in Review, for a person to decide, until the next inspection replaces them.
    """
    ALTER TABLE report_findings ADD COLUMN stale TEXT NOT NULL DEFAULT '';
    ALTER TABLE report_findings ADD COLUMN evidence TEXT NOT NULL DEFAULT '';
    ALTER TABLE findings ADD COLUMN stale TEXT NOT NULL DEFAULT '';
    ALTER TABLE findings ADD COLUMN evidence TEXT NOT NULL DEFAULT '';
    UPDATE findings SET verdict = 'conflict' WHERE verdict IN ('superseded', 'duplicate')
    """,
)
