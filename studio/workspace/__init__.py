"""The curator's use cases, shared by the command line and the window."""
