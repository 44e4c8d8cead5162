"""The tables of our files, as one script for each version. Throughout, `store` is a store's uid."""

from pathlib import Path

from webapp.state.database import Database

_JOURNAL = (
    """
    CREATE TABLE protections (store TEXT, memory_id TEXT, PRIMARY KEY (store, memory_id));
    CREATE TABLE dismissals (
        store TEXT, texts TEXT, old TEXT NOT NULL, new TEXT NOT NULL, PRIMARY KEY (store, texts)
    );
    CREATE TABLE marks (
        store TEXT, old TEXT, new TEXT, by TEXT NOT NULL, reason TEXT NOT NULL, at TEXT NOT NULL,
        texts TEXT NOT NULL, loses TEXT NOT NULL, old_is_first INTEGER NOT NULL, PRIMARY KEY (store, old, new)
    );
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        batch TEXT NOT NULL, at TEXT NOT NULL, via TEXT NOT NULL, state TEXT NOT NULL,
        store TEXT NOT NULL, store_key TEXT NOT NULL, data_dir TEXT NOT NULL,
        memory_id TEXT NOT NULL, text TEXT NOT NULL, text_digest TEXT NOT NULL, record TEXT NOT NULL,
        successor_id TEXT NOT NULL, successor_text TEXT NOT NULL,
        dismissals TEXT NOT NULL, forwarded TEXT NOT NULL, restored_as TEXT
    );
    CREATE INDEX entries_by_batch ON entries (batch);
    CREATE INDEX entries_by_state ON entries (state, store);
    CREATE INDEX entries_by_memory ON entries (store, memory_id);
    CREATE TABLE edges (
        id INTEGER PRIMARY KEY,
        entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
        store TEXT NOT NULL, source TEXT, target TEXT, data TEXT NOT NULL,
        marks TEXT, unmarked TEXT, returning_with INTEGER
    );
    CREATE INDEX edges_by_entry ON edges (entry);
    CREATE INDEX edges_by_source ON edges (store, source);
    CREATE INDEX edges_by_target ON edges (store, target);
    CREATE INDEX edges_by_mark ON edges (store, marks);
    CREATE INDEX edges_returning ON edges (returning_with);
    CREATE TABLE log (
        id INTEGER PRIMARY KEY, at TEXT NOT NULL, via TEXT NOT NULL, action TEXT NOT NULL,
        store TEXT NOT NULL, store_key TEXT NOT NULL, memory_id TEXT NOT NULL, other_id TEXT NOT NULL,
        note TEXT NOT NULL
    );
    CREATE INDEX log_by_memory ON log (store, memory_id)
    """,
    """
    ALTER TABLE protections ADD COLUMN before_immunity TEXT;
    CREATE TABLE sightings (
        store TEXT, text_digest TEXT, at TEXT, words TEXT NOT NULL, older_words TEXT,
        PRIMARY KEY (store, text_digest)
    );
    CREATE TABLE separate_stores (store TEXT, other TEXT, PRIMARY KEY (store, other));
    CREATE INDEX log_protections ON log (store, memory_id) WHERE action IN ('protect', 'unprotect')
    """,
    """
    ALTER TABLE entries ADD COLUMN action TEXT NOT NULL DEFAULT 'purge';
    ALTER TABLE entries ADD COLUMN new_text TEXT NOT NULL DEFAULT '';
    CREATE TABLE kept_flags (store TEXT, key TEXT, PRIMARY KEY (store, key))
    """,
)

_REPORTS = (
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
    # Second opinions become claims. Only the finding's sentence about one holds the name of its model.
    """
    CREATE TABLE claims (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        store TEXT NOT NULL, kind TEXT NOT NULL, old TEXT NOT NULL, new TEXT NOT NULL, texts TEXT NOT NULL,
        reader TEXT NOT NULL, said TEXT NOT NULL, reason TEXT NOT NULL, correction TEXT NOT NULL DEFAULT '',
        verdict TEXT NOT NULL DEFAULT '', loses TEXT NOT NULL DEFAULT '', spans TEXT NOT NULL DEFAULT '[]'
    );
    CREATE UNIQUE INDEX claims_by_subject
        ON claims (store, kind, old, new, CASE kind WHEN 'flag' THEN said ELSE '' END);
    INSERT INTO claims (store, kind, old, new, texts, reader, said, reason)
        SELECT store, 'opinion', old, new, texts, substr(opinion, 21, instr(opinion, ': ') - 21),
            json_extract(answer, '$.verdict'), json_extract(answer, '$.reason')
        FROM opinions JOIN findings USING (store, old, new) WHERE opinion LIKE 'Second opinion from %';
    DROP TABLE opinions;
    CREATE TABLE readings (store TEXT, way TEXT, plan TEXT NOT NULL, progress TEXT NOT NULL,
        PRIMARY KEY (store, way));
    CREATE TABLE read_memories (
        store TEXT, memory_id TEXT, text_digest TEXT NOT NULL, at TEXT NOT NULL, reader TEXT NOT NULL,
        PRIMARY KEY (store, memory_id)
    );
    CREATE TABLE report_flags (
        report INTEGER NOT NULL REFERENCES reports ON DELETE CASCADE,
        store TEXT NOT NULL, memory_id TEXT NOT NULL, text TEXT NOT NULL, kind TEXT NOT NULL,
        reason TEXT NOT NULL, reader TEXT NOT NULL
    );
    CREATE INDEX report_flags_by_report ON report_flags (report, store);
    ALTER TABLE report_findings ADD COLUMN reader TEXT NOT NULL DEFAULT '';
    ALTER TABLE report_findings ADD COLUMN correction TEXT NOT NULL DEFAULT '';
    ALTER TABLE reports ADD COLUMN deep_inspection TEXT NOT NULL DEFAULT ''
    """,
    """
    CREATE TABLE flags (
        store TEXT, memory_id TEXT, kind TEXT, text_digest TEXT, reason TEXT NOT NULL,
        spans TEXT NOT NULL, since TEXT, PRIMARY KEY (store, memory_id, kind, text_digest)
    )
    """,
    # Delivery is tracked for each destination. `retry_at` is set while a report waits. Those that missed the
    # folder wait from the start, and news that had reached no address goes with the next scheduled report.
    """
    CREATE TABLE deliveries (
        report INTEGER NOT NULL REFERENCES reports ON DELETE CASCADE, destination TEXT NOT NULL,
        error TEXT NOT NULL DEFAULT '', tries INTEGER NOT NULL DEFAULT 0, retry_at TEXT,
        PRIMARY KEY (report, destination)
    );
    INSERT OR IGNORE INTO deliveries (report, destination, error)
        SELECT reports.id, json_extract(value, '$.to'), json_extract(value, '$.error')
        FROM reports, json_each(reports.deliveries);
    UPDATE deliveries SET retry_at = (SELECT started_at FROM reports WHERE id = report)
        WHERE error != '' AND destination NOT LIKE '%://%';
    ALTER TABLE reports ADD COLUMN is_queued INTEGER NOT NULL DEFAULT 0;
    UPDATE reports SET is_queued = 1, deliveries = '[]';
    CREATE TABLE told_problems (address TEXT NOT NULL, scope TEXT NOT NULL, problem TEXT NOT NULL);
    INSERT INTO told_problems
        SELECT destination, scope, problem FROM reports JOIN deliveries ON deliveries.report = id JOIN (
            SELECT reports.id AS report, value AS problem FROM reports, json_each(errors)
            UNION SELECT report, json_extract(summary, '$.error') FROM report_stores
        ) AS problems ON problems.report = id
        WHERE problem NOT NULL AND error = '' AND destination LIKE '%://%' AND id IN (
            SELECT MAX(id) FROM reports WHERE via = 'schedule' AND status IN ('done', 'failed') GROUP BY scope
        );
    CREATE TABLE news (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        report INTEGER NOT NULL, store TEXT NOT NULL, label TEXT NOT NULL, topic TEXT NOT NULL,
        memory_id TEXT NOT NULL, amount INTEGER NOT NULL, scope TEXT NOT NULL DEFAULT '',
        is_due INTEGER NOT NULL DEFAULT 0, owed TEXT
    );
    CREATE UNIQUE INDEX news_by_memory ON news (store, topic, memory_id) WHERE memory_id != '';
    INSERT OR IGNORE INTO news (report, store, label, topic, memory_id, amount)
        SELECT report, store, store, rtrim(lists.key, 's'), ids.value, 1
        FROM baselines, json_each(untold) AS lists, json_each(lists.value) AS ids WHERE lists.type = 'array'
        UNION ALL SELECT report, store, store, 'vanished', '', json_extract(untold, '$.vanished')
        FROM baselines WHERE json_extract(untold, '$.vanished') > 0;
    UPDATE news SET
        label = COALESCE((SELECT json_extract(summary, '$.label') FROM report_stores AS last
            WHERE last.report = news.report AND last.store = news.store), label),
        report = COALESCE(CASE topic
            WHEN 'finding' THEN (SELECT MAX(report) FROM report_findings AS found
                WHERE found.report IN (SELECT id FROM reports WHERE status = 'done')
                AND found.store = news.store AND old = memory_id AND is_new)
            WHEN 'vanished' THEN (SELECT MAX(report) FROM report_stores AS found
                WHERE found.store = news.store AND json_extract(summary, '$.vanished') > 0)
        END, report);
    ALTER TABLE baselines ADD COLUMN is_merged INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE baselines RENAME COLUMN untold TO gone;
    UPDATE baselines SET gone = ''
    """,
)

_CACHE = ("CREATE TABLE cache (store TEXT, key TEXT, value BLOB NOT NULL, PRIMARY KEY (store, key))",)


def journal_file(folder: Path) -> Database:
    advice = (
        "Its last backup, if it had one, has taken its place, with what could still be read of Trash and "
        "your protections. Check those before you purge."
    )
    return Database(folder / "journal.db", _JOURNAL, advice, salvaged=("entries", "edges", "protections"))


def reports_file(folder: Path) -> Database:
    return Database(folder / "reports.db", _REPORTS, "It held only reports and findings: inspect again.")


def cache_file(folder: Path) -> Database:
    return Database(folder / "cache.db", _CACHE, "It is only a cache, and is being rebuilt.", durable=False)
