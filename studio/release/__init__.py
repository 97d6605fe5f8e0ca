"""Release bundles, written from the values they are handed."""
