"""Prepare this machine, and a first task to learn on."""
