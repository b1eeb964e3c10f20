"""MultiWOZ's tables, in the corpus's own slots: what its labels, its scores and MTSS's teachers refer to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from typing import Any, TypeVar

import msgspec

from service.errors import ConciergeError
from service.schema.calendar import DAY_MINUTES
from training.data.ontology import ATTRIBUTES, BOOKING_SLOTS, DOMAINS, DONTCARE, SEARCH_SLOTS

T = TypeVar("T")

_TIME = re.compile(r"([01]?[0-9]|2[0-4]):([0-5][0-9])")
_IDENTITY = {
    "train": ("trainid", "day", "departure", "destination", "leaveat", "arriveby"),
    "hospital": ("department",),
}


@dataclass(frozen=True, slots=True)
class Row:
    key: str
    record: Mapping[str, Any]
    facts: Mapping[str, str]  # by slot, in lower case. A value that is not known is absent


class Fleet(msgspec.Struct, frozen=True, rename={"colours": "taxi_colors", "makes": "taxi_types"}):
    colours: tuple[str, ...]
    makes: tuple[str, ...]


class Database:
    def __init__(self, rows: Mapping[str, Sequence[Row]], fleet: Fleet | None) -> None:
        self.fleet = fleet
        self.domains = tuple(domain for domain in DOMAINS if rows.get(domain) or (domain == "taxi" and fleet))
        self._rows = rows
        self._having: defaultdict[tuple[str, str], dict[str, set[int]]] = defaultdict(dict)
        for domain, table in rows.items():
            for position, row in enumerate(table):
                for slot, value in row.facts.items():
                    self._having[domain, slot].setdefault(value, set()).add(position)

    def values(self, domain: str, slot: str) -> tuple[str, ...]:
        return tuple(sorted(self._having[domain, slot]))

    def find(self, domain: str, constraints: Mapping[str, str]) -> list[Row]:
        """The rows known to meet every constraint. `dontcare` and booking details constrain nothing."""
        ignored = BOOKING_SLOTS.get(domain, ())
        wanted = {
            slot: value for slot, value in constraints.items() if value != DONTCARE and slot not in ignored
        }
        leave, arrive = wanted.pop("leaveat", None), wanted.pop("arriveby", None)
        table = self._rows.get(domain, ())
        having = [self._having[domain, slot].get(_normalise(value), set()) for slot, value in wanted.items()]
        rows = [table[position] for position in sorted(set.intersection(*having))] if having else list(table)
        return [row for row in rows if _is_in_time(row, leave, arrive)] if leave or arrive else rows


def minutes(time: str) -> int | None:
    """Since midnight, or None for what is not a time. Timetables run on to 24:59."""
    match = _TIME.fullmatch(time)
    return int(match[1]) * 60 + int(match[2]) if match else None


def _is_in_time(row: Row, leave: str | None, arrive: str | None) -> bool:
    earliest, latest = minutes(leave) if leave else 0, minutes(arrive) if arrive else 2 * DAY_MINUTES
    leaves, arrives = minutes(row.facts["leaveat"]), minutes(row.facts["arriveby"])
    if earliest is None or latest is None or leaves is None or arrives is None:
        return False
    # 23:59 to 01:27 arrives at 25:27, so that it never counts as early.
    return earliest <= leaves and arrives + DAY_MINUTES * (arrives < leaves) <= latest


def table_file(folder: Traversable, domain: str) -> Traversable:
    return folder / f"{domain}_db.json"


def read_database(folder: Traversable) -> Database:
    """From a folder, on disk or in a zip. A domain with no file is absent."""
    files = {domain: file for domain in DOMAINS if (file := table_file(folder, domain)).is_file()}
    if not files:
        raise ConciergeError(f"{folder} holds no database: expected a file such as restaurant_db.json")
    # Upstream has the taxis as a list of one, and its copies as a bare object.
    fleet: Any = _decode(files.pop("taxi"), Fleet | list[Fleet]) if "taxi" in files else None  # type: ignore[arg-type]
    rows = {
        domain: list(_rows(domain, _decode(file, list[dict[str, Any]]))) for domain, file in files.items()
    }
    return Database(rows, fleet[0] if isinstance(fleet, list) else fleet)


def _decode(file: Traversable, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(file.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError) as error:
        raise ConciergeError(f"cannot read {file}: {error}") from error


def _rows(domain: str, records: Iterable[Mapping[str, Any]]) -> Iterator[Row]:
    slots = {*SEARCH_SLOTS[domain], *ATTRIBUTES[domain]}
    seen = Counter[str]()  # Branches of a chain share a name.
    for record in records:
        cells = {
            key.lower().replace("entrance ", ""): _normalise(str(value)) for key, value in record.items()
        }
        facts = {slot: value for slot, value in cells.items() if slot in slots and value not in ("", "?")}
        name = "/".join(facts[slot] for slot in _IDENTITY.get(domain, ("name",)))
        seen[name] += 1
        yield Row(f"{domain}/{name}/{seen[name]}", record, facts)


def _normalise(text: str) -> str:
    return " ".join(text.lower().split())
