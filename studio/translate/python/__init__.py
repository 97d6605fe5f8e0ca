"""Drafts from Python, and comparison with it."""
