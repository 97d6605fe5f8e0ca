"""Compare a model in Lean with its Python source, through the curator's `bridge.py`."""
