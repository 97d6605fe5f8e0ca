"""Import a source, draft from it, compare with it, and follow it upstream."""
