"""All that leaves Mnemon GC: exported reports, notices, and questions for a second opinion."""
