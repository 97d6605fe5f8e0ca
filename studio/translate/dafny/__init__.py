"""Dafny: its syntax and its modules."""
