"""The Audit stage: the inbox, scores and trial runs."""
