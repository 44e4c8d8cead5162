"""One blueprint for each page. Views parse, call governance and render."""
