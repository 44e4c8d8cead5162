"""Memory text as Markdown blocks, statements and tokens."""
