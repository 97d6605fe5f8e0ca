"""A Lean source needs no translation: its files are adopted, and marked."""
