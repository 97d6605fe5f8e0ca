"""Drafts of Lean from a source, and comparison of the two."""
