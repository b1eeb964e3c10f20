"""Lengths of time, and moves by a length or a number: "two nights", "an hour later", "one more person"."""

from collections.abc import Sequence
from datetime import datetime

from dateutil.relativedelta import relativedelta

from service.booking.clock import later
from service.schema.calendar import DAY_MINUTES
from service.understanding.marks.mark import Duration, Mark, Step, Unit
from service.understanding.marks.patterns import Family, Grip, Hit, Names
from service.understanding.marks.tokens import Token

_MINUTES = {"minute": 1, "hour": 60, "h": 60}
_DAYS = {"day": 1, "night": 1, "week": 7, "fortnight": 14}
_MONTHS = {"month": 1, "year": 12}
_SHARES = {"half": 0.5, "quarter": 0.25, "couple": 2.0}
_MOST = 1000  # of any unit; keeps a sum inside the calendar

LENGTHS: Names = {
    "SOME": "AMOUNT (and a half)? | a? half [a an]? | a? quarter of an | a? couple of? | [a an another]",
    "SHORT_PIECE": "SOME more? [minute hour h] (and a half)?",
    "LONG_PIECE": "SOME more? [day week fortnight month year]",
    "SHORT": "SHORT_PIECE (and? COUNT minute | (?<=[hour h]) ODD_MINUTES (?!COUNTED))?",
    "ODD_MINUTES": '["15" "20" "30" "40" "45"]',
    "LONG": "LONG_PIECE (and? LONG_PIECE){0,2}",
    "ROUGHLY": "[about around roughly approximately like just exactly]?",
    "SOON": "[in within] ROUGHLY SHORT time? (from now)? | SHORT (from now | hence)",
    "NOW": "right? now | [right straight] away | [immediately asap straightaway] | at [present once]"
    "| as soon as (possible | [you i we] can) | at the ([moment minute] | present time)"
    "| at this very? [moment minute]",
}


def length(tokens: Sequence[Token]) -> relativedelta:
    """The sum of the amounts and units among these tokens."""
    minutes = months = size = 0.0
    amount: float | None = None
    for index, token in enumerate(tokens):
        if token.value is not None:
            is_fraction = index > 0 and tokens[index - 1].key == "dot"
            amount = (
                (amount or 0) + float(f".{token.value:0{len(token.text)}}") if is_fraction else token.value
            )
        elif token.key in _SHARES:
            amount = (amount or 0) + _SHARES[token.key]
        elif token.key in _MINUTES or token.key in _DAYS or token.key in _MONTHS:
            count, amount = min(1 if amount is None else amount, _MOST), None
            size = _MINUTES.get(token.key, 0) + _DAYS.get(token.key, 0) * DAY_MINUTES
            minutes += count * size
            months += count * _MONTHS.get(token.key, 0)
    rest = amount or 0  # "an hour and a half", "1 hour 30"
    return relativedelta(months=int(months), minutes=round(minutes + (rest * size if rest < 1 else rest)))


def soon(hit: Hit) -> datetime:
    """The moment that `SOON` or `NOW` means."""
    now = hit.message.context.now
    shown = now if hit.words()[0] == "at" else now + length(hit.tokens())
    return later(now, shown - now, hit.message.zone)


def _measure(hit: Hit, tokens: Sequence[Token]) -> tuple[int, Unit]:
    now = hit.message.context.now
    elapsed = now + length(tokens) - now
    if any(token.key in _MINUTES for token in tokens):
        return int(elapsed.total_seconds()) // 60, Unit.MINUTES
    return elapsed.days, Unit.DAYS


def _duration(hit: Hit) -> Mark:
    return Duration(*hit.span, *_measure(hit, hit.tokens()))


def _step(hit: Hit) -> Mark:
    keys = set(hit.words())
    if keys.isdisjoint((*_MINUTES, *_DAYS, *_MONTHS)):
        amount = hit.value(default=2 if "couple" in keys else 1)
        unit = Unit.ANY if keys.isdisjoint(_PEOPLE) else Unit.PEOPLE
    else:
        amount, unit = _measure(hit, hit.tokens())
    return Step(*hit.span, amount if keys.isdisjoint(_DOWN) else -amount, unit)


_PEOPLE = {
    *(
        "person",
        "persons",
        "people",
        "pax",
        "guest",
        "guests",
        "adult",
        "adults",
        "child",
        "children",
        "kid",
        "kids",
    ),
    *("friend", "friends", "seat", "seats", "ticket", "tickets", "passenger", "passengers", "us"),
}
_DOWN = {
    *("earlier", "sooner", "early", "before", "previous", "forward", "fewer", "less", "shorter", "minus"),
    *("remove", "drop", "dropped", "reduce", "shorten", "cut", "subtract", "decrease", "lose", "off", "down"),
    *("can't", "cant", "cannot", "won't", "isn't", "aren't", "cancelled", "canceled", "pulled"),
}
_NAMES: Names = {
    **LENGTHS,
    "PEOPLE": _PEOPLE,
    "LENGTH": "SHORT | LONG | SOME more? night",
    "THING": "PEOPLE | [night day week hour minute]",
    "FEW": "COUNT | a couple of? | [a an]",
    "WHAT": "[it that this us them] | [the my our] .{1,2}?",
}

DURATIONS = Family(_NAMES, (Grip.SPAN, "LENGTH | (?<=the) [night week] | fortnight", _duration))
STEPS = Family(
    _NAMES,
    (Grip.SPAN, "LENGTH [later earlier sooner late early longer shorter after before less more]", _step),
    (
        Grip.SPAN,
        "(COUNT | a couple) [more extra additional fewer less] THING? | an [extra additional] THING",
        _step,
    ),
    (
        Grip.SPAN,
        "another (LENGTH | COUNT? THING | COUNT) | (COUNT | a) PEOPLE [more fewer less extra]",
        _step,
    ),
    (
        Grip.SPAN,
        "the ([next following previous] [day night] | [following previous] week)"
        "| the [day night week] [after before]",
        _step,
    ),
    (Grip.SPAN, "[back forward later earlier] by? LENGTH | [up down] by (LENGTH | COUNT PEOPLE?)", _step),
    (
        Grip.SPAN,
        "([add plus minus remove drop subtract lose] | take off"
        "| [extend delay postpone increase reduce shorten cut decrease] WHAT? by)"
        "(LENGTH | FEW PEOPLE | COUNT)",
        _step,
    ),
    (
        Grip.SPAN,
        "(COUNT of us | FEW PEOPLE) [has have]?"
        "([can't cant cannot won't] [come make] | [isn't aren't] coming | [dropped pulled] out"
        "| [cancelled canceled])",
        _step,
    ),
)
