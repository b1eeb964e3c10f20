"""A file's records, whatever its format."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

from service.database.budget import CELL, CHARACTER, PART, RECORD, TEXT, Budget
from service.database.compact import DenseTexts, Record
from service.database.formats import cells
from service.database.geography import Position
from service.database.text import quote, squash
from service.errors import ConciergeError

Texts = Mapping[int, str]
"""A column's known cells, by the index of their entry in the sheet."""

MAX_COLUMNS = 5_000

_LISTED_COLUMNS = 12
_CACHED_TEXTS = 4096
_DENSE = 1 / 6  # of a column's cells are filled, and then a list takes less memory than a dict
_MAP_COLUMNS = ("amenity", "tourism", "leisure", "element_type", "other_tags")


class SheetRow(NamedTuple):
    number: int  # as the operator's own program counts rows
    record: Mapping[str, Any]
    position: Position | None = None


@dataclass(frozen=True, slots=True)
class Sheet:
    path: Path
    columns: Sequence[str]
    entries: Sequence[SheetRow]
    notes: Sequence[str] = ()
    content: bytes = b""  # as in `Precedent`

    @classmethod
    def of(cls, path: Path, entries: Iterable[SheetRow], budget: Budget, columns: Iterable[str] = ()) -> Self:
        kept: list[SheetRow] = []
        seen: dict[str, Any] = dict.fromkeys(columns)
        texts: dict[str, str] = {}  # A large table repeats itself, so each text is kept once.
        for entry in entries:
            cost, record = RECORD + CELL * len(entry.record), dict(entry.record)
            for column, cell in entry.record.items():
                if type(cell) is str:
                    if cell not in texts:
                        cost += TEXT + CHARACTER * len(cell) + PART * (cell.count(";") + cell.count("|"))
                    record[column] = texts.setdefault(cell, cell)
            budget.spend(path, cost, f"row {entry.number:,}")
            kept.append(SheetRow(entry.number, Record(record), entry.position))
            seen.update(entry.record)
            if len(seen) > MAX_COLUMNS:
                raise ConciergeError(f"{path} has more columns than the limit of {MAX_COLUMNS:,}")
        return cls(path, list(seen), kept)

    @property
    def is_from_a_map(self) -> bool:
        """Thousands of people write OpenStreetMap, so one odd cell is no reason to refuse an export."""
        return any(each.startswith(("addr:", "osm", "@")) or each in _MAP_COLUMNS for each in self.columns)

    def texts(self) -> tuple[dict[str, Texts], set[str]]:
        """Each column's known cells; and the columns that hold JSON objects, which no text stands for."""
        filled = Counter(chain.from_iterable(each.record for each in self.entries))
        length, nested = len(self.entries), set()
        columns: dict[str, Any] = {
            c: [""] * length if filled[c] > length * _DENSE else {} for c in self.columns
        }

        @lru_cache(_CACHED_TEXTS)
        def known(cell: str) -> str:
            text = cells.as_text(cell)
            return (cell if text == cell else text) if cells.is_known(text) else ""

        for at, entry in enumerate(self.entries):
            for column, cell in entry.record.items():
                if type(cell) is not str:
                    members = cell if isinstance(cell, list) else [cell]
                    if any(isinstance(each, dict | list) for each in members):
                        nested.add(column)
                    cell = cells.as_text(cell)
                if text := known(cell):
                    columns[column][at] = text
        dense = {column: DenseTexts(each) for column, each in columns.items() if isinstance(each, list)}
        return columns | dense, nested

    def without(self, columns: Set[str]) -> Self:
        def served(entry: SheetRow) -> SheetRow:
            record = {key: cell for key, cell in entry.record.items() if key not in columns}
            return entry._replace(record=Record(record))

        entries = [each if columns.isdisjoint(each.record) else served(each) for each in self.entries]
        return replace(self, columns=[each for each in self.columns if each not in columns], entries=entries)

    def alike(self, name: str) -> list[str]:
        """The columns that a name may mean, whatever its case and its spacing. The very one comes first."""
        wanted = squash(name)
        found = (each for each in self.columns if each == name or (wanted and squash(each) == wanted))
        return sorted(found, key=lambda each: each != name)

    def column(self, name: str) -> str:
        if found := self.alike(name):
            return found[0]
        close = get_close_matches(name, self.columns, 1)
        hint = f"did you mean {quote(close[0])}?" if close else f"it has {self.listing}"
        raise ConciergeError(f"{self.path} has no column {quote(name)}; {hint}")

    @property
    def listing(self) -> str:
        more = "…" if self.columns[_LISTED_COLUMNS:] else ""
        return ", ".join(map(quote, self.columns[:_LISTED_COLUMNS])) + more

    def place(self, index: int, column: str) -> str:
        return f"{self.path}, row {self.entries[index].number}, column {quote(column)}"

    def fault(self, index: int, column: str, problem: str) -> ConciergeError:
        return ConciergeError(f"{self.place(index, column)}: {problem}")
