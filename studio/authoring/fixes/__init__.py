"""Mends that need no judgement. Each takes a workbench and returns the task, changed or not."""
