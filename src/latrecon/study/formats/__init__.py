"""The layouts of the files that jobs write."""
