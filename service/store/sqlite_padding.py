"""Keeps users' text out of the pages of SQLite's trees, so that to delete a row is to erase it.

`secure_delete` overwrites a row where it lies, but not the copies that stay in the pages that it was moved
out of. Only the start of a row lies in such a page. The rest lies in overflow pages, which never move with
it, and are overwritten. So each record is padded at its start, to a size at which the page holds only
padding. The sizes are those of "Cell Payload Overflow Pages" in https://sqlite.org/fileformat2.html.
"""

PAGE_BYTES = 1024  # each row takes a page at least, so they are small

_OVERFLOW_BYTES = PAGE_BYTES - 4
_LOCAL_BYTES = (PAGE_BYTES - 12) * 32 // 255 - 23  # and with them, whatever does not fill an overflow page
_LATER_COLUMNS_BYTES = 160  # at most, besides `more_bytes`. As many more of the record's are then local


def padded(record: bytes, more_bytes: int = 0) -> bytes:
    """`more_bytes` is the size of any later columns of the row that hold text too."""
    pages = -(-(len(record) + more_bytes + _LATER_COLUMNS_BYTES) // _OVERFLOW_BYTES)
    return record.rjust(_LOCAL_BYTES + pages * _OVERFLOW_BYTES - more_bytes, b"\0")


def unpadded(blob: bytes) -> bytes:
    """A record begins with its format, which is never zero."""
    return blob.lstrip(b"\0")
