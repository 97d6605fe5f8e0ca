"""The curator's folders of tasks, and a task that is open for editing."""
