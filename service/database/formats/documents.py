"""JSON files: a list of records, GeoJSON, or an answer from OpenStreetMap's Overpass."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec

from service.database.budget import JSON_VALUE, Budget
from service.database.formats.files import read_text
from service.database.formats.sheet import Sheet, SheetRow
from service.database.geography import Position, is_on_earth
from service.database.text import narrow, quote
from service.errors import ConciergeError


class _Ambiguous(dict[str, Any]):
    """An object that gives a key twice. JSON parsers keep the last value and say nothing."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        [(self.repeated, _)] = Counter(key for key, _ in pairs).most_common(1)


def read_json(path: Path, budget: Budget) -> Sheet:
    text = read_text(path, budget)
    budget.spend(path, JSON_VALUE * sum(map(text.count, ",[{")))
    try:
        # A data frame writes NaN for an empty cell.
        content = json.loads(text, object_pairs_hook=_object, parse_constant=lambda _: None)
        return Sheet.of(path, _entries(path, _records(path, content)), budget)
    except (ValueError, RecursionError) as error:
        raise ConciergeError(f"{path}: not valid JSON: {error}") from error


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    pairs = [(narrow(key), narrow(value) if isinstance(value, str) else value) for key, value in pairs]
    record = dict(pairs)
    return record if len(record) == len(pairs) else _Ambiguous(pairs)


def _records(path: Path, content: object) -> list[Any]:
    if isinstance(content, list):
        return content
    if not isinstance(content, dict):
        raise ConciergeError(f"{path}: expected a list of rows in [square brackets], found {quote(content)}")
    arrays = {key: each for key, each in content.items() if isinstance(each, list)}
    lists = [key for key, each in arrays.items() if all(isinstance(value, dict) for value in each)]
    if len(lists) > 1 and "features" not in lists:
        raise ConciergeError(f"{path}: both {quote(lists[0])} and {quote(lists[1])} hold rows; keep one list")
    return list(content["features" if "features" in lists else lists[0]]) if lists else [content]


def _entries(path: Path, records: list[Any]) -> Iterator[SheetRow]:
    for number, each in enumerate(records, 1):
        if not isinstance(each, dict):
            raise ConciergeError(f"{path}, row {number}: expected fields in {{braces}}, found {quote(each)}")
        is_feature = each.get("type") == "Feature"
        record = each.get("properties") if is_feature else each
        record = record if isinstance(record, dict) else {}
        if isinstance(record, _Ambiguous):
            raise ConciergeError(f"{path}, row {number}, column {quote(record.repeated)}: given twice")
        if column := _unprintable(record):
            raise ConciergeError(f"{path}, row {number}, column {quote(column)}: holds half a character")
        if record.get("type") in ("node", "way", "relation") and isinstance(record.get("tags"), dict):
            record = _element(record)
        yield SheetRow(number, record, _middle(each.get("geometry")) if is_feature else None)


def _unprintable(record: dict[str, Any]) -> str | None:
    """A JSON escape can spell half a character, and no response could carry that."""
    try:
        msgspec.json.encode(record)
    except UnicodeEncodeError:
        return next(key for key, value in record.items() if len(record) == 1 or _unprintable({key: value}))
    return None


def _element(element: dict[str, Any]) -> dict[str, Any]:
    point = element["center"] if isinstance(element.get("center"), dict) else element
    place = {key: point[key] for key in ("lat", "lon") if key in point}
    return {"@id": f"{element['type']}/{element.get('id')}", **place, **element["tags"]}


def _middle(geometry: object) -> Position | None:
    """Of the box around a shape. GeoJSON puts longitude first."""
    points = list(_points(geometry))
    if not points:
        return None
    longitude, latitude = (fmean((min(axis), max(axis))) for axis in zip(*points, strict=True))
    return (latitude, longitude) if is_on_earth(latitude, longitude) else None


def _points(shape: object) -> Iterator[tuple[float, float]]:
    match shape:
        case [float() | int() as x, float() | int() as y, *_]:
            yield x, y
        case {"coordinates": parts} | {"geometries": parts}:
            yield from _points(parts)
        case [*parts]:
            for part in parts:
                yield from _points(part)
