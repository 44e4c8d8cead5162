"""Everything that changes a store, or records a person's decision about one."""
