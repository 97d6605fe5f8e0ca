"""Drafts from Coq."""
