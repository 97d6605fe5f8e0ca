"""What changed in a task since a git revision or a release, for a second person to review."""
