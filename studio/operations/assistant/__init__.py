"""The optional model assistant. What it writes is only ever offered, as an edit with its evidence."""
