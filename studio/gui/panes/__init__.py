"""The panes around the editor."""
