"""Every action on memories, and the only home of the safety rules (numbered as in docs/safety.md)."""
