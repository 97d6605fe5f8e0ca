"""Verus: its syntax and its names."""
