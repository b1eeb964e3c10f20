"""A town: its schema and its rows, read from the operator's files."""
