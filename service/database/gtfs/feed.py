"""The tables in a feed's zip."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from service.database.budget import FEED_BYTE, Budget
from service.database.locales import is_zone
from service.database.text import quote
from service.errors import ConciergeError


def checked_zone(column: str, name: str) -> str:
    if not is_zone(name := name.strip()):
        raise ValueError(f'column "{column}": {quote(name)} is no time zone')
    return name


class Feed:
    def __init__(self, path: Path, archive: ZipFile, budget: Budget) -> None:
        self.path, self.budget = path, budget
        self._archive = archive
        # The files belong at the root, but who zips a folder gets them one level down.
        names = sorted(archive.namelist(), key=len, reverse=True)
        self._members = {PurePosixPath(name).name: name for name in names}

    def __contains__(self, table: str) -> bool:
        return f"{table}.txt" in self._members

    @contextmanager
    def rows(
        self, table: str, required: Sequence[str], optional: Sequence[str] = ()
    ) -> Iterator[Iterator[tuple[str, ...]]]:
        """Those columns of each row. A ValueError or KeyError in the block is told with the row's place."""
        if table not in self:
            raise ConciergeError(f"{self.path} has no {table}.txt, which a GTFS feed needs")
        member = self._archive.getinfo(self._members[f"{table}.txt"])
        if table != "stop_times":  # whose calls are counted
            self.budget.spend(self.path, FEED_BYTE * member.file_size, f"{table}.txt")
        with self._archive.open(member) as file:
            reader = csv.reader(io.TextIOWrapper(file, "utf-8-sig", newline=""), skipinitialspace=True)
            try:
                header = [cell.strip() for cell in next(reader, required)]
                if missing := [column for column in required if column not in header]:
                    raise ValueError(f'the column "{missing[0]}" is missing')
                pick = itemgetter(*(header.index(c) if c in header else -1 for c in (*required, *optional)))
                blanks = [""] * len(header)
                yield (pick(row + blanks) for row in reader if any(row))
            except UnicodeDecodeError as error:
                raise ConciergeError(f"{self.path}, {table}.txt: GTFS must be in UTF-8") from error
            except (ValueError, KeyError, OverflowError, csv.Error) as error:
                problem = f"{error} is not defined in the feed" if isinstance(error, KeyError) else error
                raise ConciergeError(f"{self.path}, {table}.txt, row {reader.line_num}: {problem}") from error
