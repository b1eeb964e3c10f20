"""What a load remembers of each file, so that a reload publishes nothing and serves no half of a file."""

import csv
import time
import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from service.database.text import squash
from service.errors import ConciergeError
from service.schema.config import DomainConfig

_SHRUNK_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Precedent:
    """How one file was last read."""

    is_served: bool = True
    withheld: frozenset[str] = frozenset()  # columns, squashed
    # Those of them that had `kind = "private"`. A town.toml that is cut above that line names them still.
    declared: frozenset[str] = frozenset()
    selections: frozenset[frozenset[str]] = frozenset()  # for each domain, the settings that chose its rows
    size: int = 0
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
    return frozenset(
        [*(f"where.{squash(column)}" for column in config.where), *["sheet"] * bool(config.sheet)]
    )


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
    if not (before.content and content) or content.endswith((b"\n", b"\r")):
        return
    lines, earlier = content.splitlines(), zlib.decompress(before.content).splitlines()
    widths = [len(row) for row in csv.reader(map(bytes.decode, lines[-2:]), delimiter=separator)]
    is_short = widths[-1] < widths[0] or len(lines) < len(earlier)
    if lines[-1] not in earlier and (is_short or any(each.startswith(lines[-1]) for each in earlier)):
        raise ConciergeError(
            f"{path}, row {len(lines)}: the file seems cut off here. If it is whole, end it with a line break"
        )


def wait_for_shrunk(paths: Collection[Path], earlier: Precedents) -> None:
    """Half a file may have been deleted, or may be yet to come. Only time tells which."""
    for path in paths:
        stat = path.stat()
        if stat.st_size < earlier.get(path.name.lower(), Precedent()).size / 2:
            time.sleep(min(_SHRUNK_SECONDS, max(0, stat.st_mtime + _SHRUNK_SECONDS - time.time())))
