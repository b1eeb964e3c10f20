"""Messages that were written or labelled line by line. README.md has the notation."""
