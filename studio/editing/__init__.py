"""What an editor does to text, with no widget: typing symbols, comments, brackets, folds and search."""
