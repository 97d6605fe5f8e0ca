"""Toolchains, bounded child processes, the build cache and the worker protocol."""
