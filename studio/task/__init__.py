"""The task format as values: files, manifest, markers, edits and the solver's copy."""
