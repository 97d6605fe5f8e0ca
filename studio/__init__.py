"""Lean Task Studio: curate Lean 4 benchmark tasks in the Vero format."""

__version__ = "0.1.0"
