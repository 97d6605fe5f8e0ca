"""Changes to a task that need Lean's advice. Each returns an edit."""
