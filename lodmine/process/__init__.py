"""A process: its description, its file, and the one way to run it."""
