"""What a curator can do, by stage. The window and the command line both call these."""
