"""A source repository as an inventory of declarations, with one reader for each language."""
