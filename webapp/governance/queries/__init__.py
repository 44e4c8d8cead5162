"""Answers for pages, commands and agent tools. No code here changes a store."""
