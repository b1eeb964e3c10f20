"""What a load remembers of each file, so that a reload publishes nothing and serves no half of a file."""

import csv
import errno
import signal
import sys
import time
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from service.database.text import squash
from service.errors import ConciergeError
from service.schema.config import DomainConfig

# How long a CSV file must stand unchanged, if it has lost its last rows or if a program has it open to write.
_SHORTER_SECONDS = 5
_OPEN_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Precedent:
    """How one file was last read."""

    is_served: bool = True
    withheld: frozenset[str] = frozenset()  # columns, squashed
    # Those of them that had `kind = "private"`. A town.toml that is cut above that line names them still.
    declared: frozenset[str] = frozenset()
    selections: frozenset[frozenset[str]] = frozenset()  # for each domain, the settings that chose its rows
    content: bytes = field(default=b"", repr=False)  # of a CSV file, compressed


Precedents = Mapping[str, Precedent]
"""By the file's name, in lower case. A file that has gone is remembered too."""


def precedent_of(path: Path, earlier: Precedents) -> Precedent:
    """A new file may be one that has gone, under another name or in another format."""
    if path.name.lower() in earlier:
        return earlier[path.name.lower()]
    present = {each.name.lower() for each in path.parent.iterdir()} if earlier else set()
    gone = [each for name, each in earlier.items() if name not in present]
    return Precedent(withheld=frozenset().union(*(each.withheld for each in gone)))


def still_withheld(before: Precedent, config: DomainConfig) -> frozenset[str]:
    named = {
        column
        for key, each in config.fields.items()
        if (column := squash(each.column or key)) not in before.declared or each.kind
    }
    return before.withheld - named


def selection(config: DomainConfig) -> frozenset[str]:
    return frozenset([*(f"where.{squash(each)}" for each in config.where), *["sheet"] * bool(config.sheet)])


def check_selection(path: Path, config: DomainConfig, before: Precedent) -> None:
    chosen = selection(config)
    lost = [each - chosen for each in before.selections if chosen < each]
    if lost and not any(each <= chosen for each in before.selections):
        raise ConciergeError(
            f"{path}: town.toml no longer has `{min(map(min, lost))}`, so rows that were held back would be "
            "served. Put it back, or restart the server"
        )


def check_ending(path: Path, content: bytes, separator: str, before: Precedent) -> None:
    """A CSV file that is cut is still a CSV file, so it is held against what it was."""
    lines = content.splitlines()
    earlier = zlib.decompress(before.content).splitlines() if before.content else []
    if lines and earlier and not content.endswith((b"\n", b"\r")) and lines[-1] not in earlier:
        widths = [len(row) for row in csv.reader(map(bytes.decode, lines[-2:]), delimiter=separator)]
        is_short = widths[-1] < widths[0] or len(lines) < len(earlier)
        if is_short or any(each.startswith(lines[-1]) for each in earlier):
            problem = "the file seems cut off here. If it is whole, end it with a line break"
            raise ConciergeError(f"{path}, row {len(lines)}: {problem}")
    _wait_for_more(path, is_shorter=len(lines) < len(earlier) and lines[-1:] != earlier[-1:])


def _wait_for_more(path: Path, is_shorter: bool) -> None:
    """The last rows may have been deleted, or may be yet to come. Only time tells which."""
    written = path.stat().st_mtime
    since = min(written, time.time())
    while time.time() < since + (_OPEN_SECONDS if _is_open_to_write(path) else _SHORTER_SECONDS * is_shorter):
        time.sleep(0.1)
        if path.stat().st_mtime != written:
            raise ConciergeError(f"{path} is still being written")


def _is_open_to_write(path: Path) -> bool:
    """Linux refuses a lease on such a file. LibreOffice, which leaves a lock, keeps a saved one open."""
    if sys.platform != "linux" or path.with_name(f".~lock.{path.name}#").exists():
        return False
    import fcntl

    with path.open("rb") as file:
        try:
            # A writer that came during the lease would send SIGIO, which ends a process. This one is ignored.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return error.errno == errno.EAGAIN
    return False
