"""The stores that are Markdown files. They share one reader and one writer."""
