"""Our own SQLite files: the journal, with decisions and the log; the reports; and a cache."""
