"""How many of Recognizers-Text's cases that hold one future date or clock time are read as it reads them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple, TypeVar

import msgspec

from service.database import Town
from service.schema import Role
from service.understanding.context import Context
from service.understanding.marks import Day, Mark, Marker, Time, choose_time
from training.data.outside import Outside
from training.evaluation.reporting import percent

M = TypeVar("M", bound=Mark)

_LOCALES = {"English": "en_US", "EnglishOthers": "en_GB"}
_FORMATS = {"date": "%Y-%m-%d", "time": "%H:%M:%S", "datetime": "%Y-%m-%d %H:%M:%S"}


class _Value(msgspec.Struct):
    type: str = ""
    value: str = ""


class _Resolution(msgspec.Struct):
    values: list[_Value]


class _Result(msgspec.Struct, rename="pascal"):
    resolution: _Resolution | None = None


class _Spec(msgspec.Struct, rename="pascal"):
    input: str
    results: list[_Result]
    context: dict[str, str] = {}


class Case(NamedTuple):
    text: str
    locale: str
    now: datetime
    date: str | None  # of its readings, the first that is not past
    times: frozenset[str]  # two, if the half of the day is open


def cases(outside: Outside) -> Iterator[Case]:
    for folder, locale in _LOCALES.items():
        for spec in outside.read(f"dates/Specs/DateTime/{folder}/DateTimeModel.json", list[_Spec]):
            if spec.context and len(spec.results) == 1 and (resolution := spec.results[0].resolution):
                now = datetime.fromisoformat(spec.context["ReferenceDateTime"][:19])
                if case := _case(spec.input, locale, now, resolution.values):
                    yield case


def _case(text: str, locale: str, now: datetime, values: Sequence[_Value]) -> Case | None:
    kind = values[0].type
    try:
        moments = [datetime.strptime(each.value, _FORMATS[kind]) for each in values]
    except (KeyError, ValueError):  # a range or a duration, or a date that cannot be
        return None
    times = frozenset(f"{moment:%H:%M}" for moment in moments if kind != "date")
    if kind == "time":
        return Case(text, locale, now, None, times)
    coming = min((moment.date() for moment in moments if moment.date() >= now.date()), default=None)
    return Case(text, locale, now, coming.isoformat(), times) if coming else None


def is_read(case: Case, marks: Sequence[Mark]) -> bool:
    """Only the longest mark of each kind counts, and a time is settled as a booking's would be."""
    day, time = _longest(marks, Day), _longest(marks, Time)
    has_date = case.date is None or (day is not None and day.date == case.date)
    has_time = not case.times or (time is not None and choose_time(time, Role.TIME, marks) in case.times)
    return has_date and has_time


def _longest(marks: Sequence[Mark], kind: type[M]) -> M | None:
    fitting = (mark for mark in marks if isinstance(mark, kind))
    return max(fitting, key=lambda mark: mark.end - mark.start, default=None)


def measure(outside: Outside) -> dict[str, float]:
    """The parsers were developed against these cases, so this is no held-out figure."""
    markers = {locale: Marker(Town.of((), (), locale=locale)) for locale in _LOCALES.values()}
    read = [is_read(case, markers[case.locale].mark(case.text, Context(case.now))) for case in cases(outside)]
    return {"cases": len(read), "read": percent(sum(read), len(read))}
