"""Run history in SQLite."""
