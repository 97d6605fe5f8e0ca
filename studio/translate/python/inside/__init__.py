"""What runs in the sandbox beside the source, under any Python from 3.8 on. It imports only the standard library."""
