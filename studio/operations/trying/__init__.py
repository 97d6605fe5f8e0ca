"""Try a spec or an implementation that is not in the task, in workers that are warm."""
