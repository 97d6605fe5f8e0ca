"""A client for Lean's language server. It has no event loop: its owner feeds it bytes, and it calls back.

`schema`, `documents` and `queries` load lsprotocol, which takes half a second. Import them off the window's thread.
"""
