"""Check tasks, and keep what the checks found."""
