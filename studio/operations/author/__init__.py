"""Try out, improve and review a task's APIs and specs."""
