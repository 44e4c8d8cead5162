PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
BEGIN;
CREATE TABLE insights (
    id TEXT PRIMARY KEY,
    content TEXT NOT NULL,
    category TEXT DEFAULT 'general',
    importance INTEGER DEFAULT 3,
    tags TEXT DEFAULT '[]',
    entities TEXT DEFAULT '[]',
    source TEXT DEFAULT 'agent',
    access_count INTEGER DEFAULT 0,
    stored_at TEXT,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    deleted_at TEXT,
    last_accessed_at TEXT,
    embedding BLOB,
    effective_importance REAL DEFAULT 0.5
);
CREATE TABLE edges (
    source_id TEXT NOT NULL REFERENCES insights ON DELETE CASCADE,
    target_id TEXT NOT NULL REFERENCES insights ON DELETE CASCADE,
    edge_type TEXT NOT NULL CHECK (edge_type IN ('temporal', 'semantic', 'causal', 'entity', 'supersedes')),
    weight REAL DEFAULT 1.0,
    metadata TEXT DEFAULT '{}',
    created_at TEXT NOT NULL,
    PRIMARY KEY (source_id, target_id, edge_type)
);
CREATE INDEX edges_by_target ON edges (target_id);
CREATE TABLE oplog (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    operation TEXT NOT NULL,
    insight_id TEXT,
    detail TEXT DEFAULT '',
    created_at TEXT NOT NULL
);
COMMIT;
