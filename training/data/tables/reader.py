"""Reads a folder of `<domain>_db.json` files, and says exactly where one is wrong."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib.resources.abc import Traversable
from typing import Any, TypeVar

import msgspec

from service.errors import ConciergeError
from training.data.ontology import DOMAINS, SEARCH_SLOTS
from training.data.tables.database import Database
from training.data.tables.fields import REQUIRED_FIELDS, FieldError, quote, read_facts, slot_of
from training.data.tables.fleet import Fleet
from training.data.tables.row import Row

T = TypeVar("T")
Record = Mapping[str, Any]

SUFFIX = "_db.json"

logger = logging.getLogger(__name__)


def read_database(source: Traversable, name: str) -> Database:
    """Read a folder, on disk or in a zip. A domain with no file, or with no rows, is absent."""
    rows, fleet = read_tables(source)
    database = Database(name, rows, fleet)
    if not database.domains:
        raise ConciergeError(
            f"{source} holds no database: expected rows in a file such as restaurant{SUFFIX}"
        )
    return database


def read_tables(source: Traversable) -> tuple[dict[str, list[Row]], Fleet | None]:
    try:
        files = _find_files(source)
        fleet = _read_fleet(files.pop("taxi")) if "taxi" in files else None
        return {domain: _read_rows(file, domain) for domain, file in files.items()}, fleet
    except OSError as error:
        raise ConciergeError(f"cannot read {error.filename or source}: {error.strerror or error}") from error


def make_rows(domain: str, records: Iterable[tuple[Record, Mapping[str, str]]]) -> list[Row]:
    """Key each record, given with its facts. Branches of a chain may share a name, so keys count repeats."""
    identity = [slot_of(field) for field in REQUIRED_FIELDS[domain]]
    seen: Counter[str] = Counter()
    rows = []
    for record, facts in records:
        name = "/".join([facts[slot] for slot in identity])
        seen[name] += 1
        rows.append(Row(domain, f"{domain}/{name}/{seen[name]}", record, facts))
    return rows


def _find_files(source: Traversable) -> dict[str, Traversable]:
    files: dict[str, Traversable] = {}
    for file in sorted(source.iterdir(), key=lambda file: file.name):
        name = file.name.lower()
        if not name.endswith(SUFFIX) or name.startswith("."):
            continue
        domain = name.removesuffix(SUFFIX)
        if domain not in DOMAINS:
            # Not an error: MultiWOZ's own folder has a bus table that no dialogue system uses.
            logger.warning("%s is ignored: the domains are %s", file, ", ".join(DOMAINS))
        elif files.setdefault(domain, file) is not file:
            raise ConciergeError(f"{file}: {files[domain].name} is the {domain} table too; keep one of them")
    return files


def _read_rows(file: Traversable, domain: str) -> list[Row]:
    records = _read_json(file)
    facts = _parse_each(file, records, partial(read_facts, domain))
    for slot in SEARCH_SLOTS[domain]:
        if facts and not any(slot in known for known in facts):
            logger.warning('%s: no row has a "%s", so no request for one can match', file, slot)
    return make_rows(domain, zip(records, facts, strict=True))


def _read_fleet(file: Traversable) -> Fleet | None:
    content = _read_json(file)
    fleets = _parse_each(file, [content] if isinstance(content, dict) else content, Fleet.from_record)
    if len(fleets) > 1:
        raise ConciergeError(
            f"{file}, row 2: expected one row, which lists all the colours, makes and phones"
        )
    return fleets[0] if fleets else None


def _parse_each(file: Traversable, records: object, parse: Callable[[Record], T]) -> list[T]:
    if not isinstance(records, list):
        raise ConciergeError(f"{file}: expected a list of rows in [square brackets], found {quote(records)}")
    parsed = []
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise ConciergeError(
                f"{file}, row {number}: expected fields in {{braces}}, found {quote(record)}"
            )
        try:
            _check_fields(record)
            parsed.append(parse(record))
        except FieldError as error:
            raise ConciergeError(f"{file}, row {number}, {error}") from error
    return parsed


class _Ambiguous(dict[str, Any]):
    """An object that gives a field twice. JSON parsers keep the last value and say nothing."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        [(self.repeated, _)] = Counter(field for field, _ in pairs).most_common(1)


def _object(pairs: list[tuple[str, Any]]) -> Record:
    record = dict(pairs)
    return record if len(record) == len(pairs) else _Ambiguous(pairs)


def _check_fields(record: Record) -> None:
    if isinstance(record, _Ambiguous):
        raise FieldError(record.repeated, "given twice")
    if not _is_encodable(record):
        field = next(field for field, value in record.items() if not _is_encodable([field, value]))
        raise FieldError(field, "holds a character that cannot be shown")


def _is_encodable(value: object) -> bool:
    """A JSON escape can spell half a character, and no response could carry that."""
    try:
        msgspec.json.encode(value)
    except UnicodeEncodeError:
        return False
    return True


def _read_json(file: Traversable) -> Any:
    try:
        text = file.read_text(encoding="utf-8-sig")
        # A data frame writes NaN for an empty cell.
        return json.loads(text, object_pairs_hook=_object, parse_constant=lambda _: None)
    except UnicodeDecodeError as error:
        raise ConciergeError(f"{file}: byte {error.start} is not UTF-8; save the file as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise ConciergeError(f"{file}: not valid JSON: {error}") from error
