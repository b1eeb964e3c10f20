"""A file's records, whatever its format."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple, Self

from service.database.files import MAX_ROWS
from service.database.geography import Position
from service.database.text import quote, squash
from service.errors import ConciergeError

_LISTED_COLUMNS = 12
_MAP_COLUMNS = ("amenity", "tourism", "leisure", "element_type", "other_tags")


class Entry(NamedTuple):
    number: int  # as the operator's own program counts rows
    record: Mapping[str, Any]
    position: Position | None = None


@dataclass(frozen=True, slots=True)
class Sheet:
    path: Path
    columns: Sequence[str]
    entries: Sequence[Entry]
    notes: Sequence[str] = ()
    text: str = ""  # of a CSV file, for the next load to tell whether it has been cut

    @classmethod
    def of(cls, path: Path, entries: Iterable[Entry], columns: Iterable[str] = (), *notes: str) -> Self:
        kept: list[Entry] = []
        seen: dict[str, Any] = dict.fromkeys(columns)
        for entry in entries:
            if len(kept) == MAX_ROWS:
                raise ConciergeError(f"{path} has more rows than the limit of {MAX_ROWS:,}")
            kept.append(entry)
            seen.update(entry.record)
        return cls(path, list(seen), kept, notes)

    @property
    def is_from_a_map(self) -> bool:
        """Thousands of people write OpenStreetMap, so one odd cell is no reason to refuse an export."""
        return any(each.startswith(("addr:", "osm", "@")) or each in _MAP_COLUMNS for each in self.columns)

    def without(self, columns: Set[str]) -> Self:
        entries = [
            each
            if columns.isdisjoint(each.record)
            else each._replace(record={key: cell for key, cell in each.record.items() if key not in columns})
            for each in self.entries
        ]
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
        return ", ".join(map(quote, self.columns[:_LISTED_COLUMNS])) + "…" * (
            len(self.columns) > _LISTED_COLUMNS
        )

    def place(self, index: int, column: str) -> str:
        return f"{self.path}, row {self.entries[index].number}, column {quote(column)}"

    def fault(self, index: int, column: str, problem: str) -> ConciergeError:
        return ConciergeError(f"{self.place(index, column)}: {problem}")
