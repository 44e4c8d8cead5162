"""Inspections: running one, scheduling them and delivering their reports. No code here changes a store."""
