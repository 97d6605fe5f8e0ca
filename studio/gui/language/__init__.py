"""The language server, and what the editor does with it."""
