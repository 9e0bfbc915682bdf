"""A command a file, so that each imports only what it needs."""
