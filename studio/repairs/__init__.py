"""Edits that mend a finding. Each topic proposes candidates, and `checking` tries each on a copy of the task."""
