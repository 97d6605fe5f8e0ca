"""Judge whether tasks are ready, and export them."""
