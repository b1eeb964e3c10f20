"""A town's files as bytes and as text, within the limits on their size."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from service.database.budget import CHARACTER, Budget
from service.errors import ConciergeError

MAX_ZIP_BYTES = 2**32  # of all that one unpacks to

# Bytes that Windows-1252 lacks, and runs that are UTF-8's accents and quotation marks.
_NOT_WINDOWS = re.compile(rb"[\xc2\xc3][\xa0-\xbf]|\xe2\x80|[\x81\x8d\x8f\x90\x9d]")


def town_files(folder: Path) -> list[Path]:
    """Less hidden files, and the locks that a spreadsheet program keeps beside an open one."""
    return sorted(
        path for path in folder.iterdir() if not path.name.startswith((".", "~$")) and path.is_file()
    )


def fingerprint(folder: Path) -> str:
    """Changes when a file is written, replaced, added or removed. It reads none of them."""
    try:
        stats = [(path.name, path.stat()) for path in town_files(folder)]
    except OSError:  # The folder is being replaced, and the next look will differ from this one.
        return ""
    marks = [(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino) for name, stat in stats]
    return hashlib.sha256(ascii(marks).encode()).hexdigest()


def read_text(path: Path, budget: Budget) -> str:
    """UTF-8, UTF-16 with its byte-order mark, or Windows' encoding for western Europe."""
    from bs4.dammit import UnicodeDammit

    budget.borrow(path, path.stat().st_size * 2 * CHARACTER)  # while it is decoded
    budget.spend(path, path.stat().st_size)
    if not (content := path.read_bytes()):
        return ""
    read = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    is_unicode = read.original_encoding in ("utf-8", "utf-16le", "utf-16be")
    if not is_unicode and (odd := _NOT_WINDOWS.search(content)):
        # In a file that is UTF-8 elsewhere, the fault is where that breaks down.
        broken = content.decode(errors="replace").encode().find("\ufffd".encode())
        end = odd.start() if len(odd[0]) == 1 else broken
        raise ConciergeError(
            f"{path}, row {len(content[: end + 1].splitlines())}: a character here is damaged, or the file "
            "is not in UTF-8, UTF-16 or Windows-1252; save it as UTF-8"
        )
    return read.unicode_markup or ""


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """The sizes that a zip declares can be trusted: `zipfile` reads no further than they say."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if (size := sum(member.file_size for member in members)) > MAX_ZIP_BYTES:
                raise ConciergeError(
                    f"{path} unpacks to {size >> 20:,} MB, and the limit is {MAX_ZIP_BYTES >> 20:,} MB"
                )
            if any(member.flag_bits & 1 for member in members):
                raise ConciergeError(f"{path} has a password; save it without one")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise ConciergeError(f"{path} is damaged, or is not a {path.suffix} file: {error}") from error
