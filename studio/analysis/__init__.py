"""Queries over a task, their cache, the worker pool and its queue."""
