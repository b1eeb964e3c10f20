"""Whether what a sentence says of one row or booking is so."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from service.booking.record import Booking, Request
from service.database import Row, Town
from service.schema import NO, YES, Domain, Field, Kind, Role, Value
from service.schema.calendar import DATE_KEY
from training.evaluation.simulation.mentions import Mention, Reading, comparable

_REFERENCE = Field("reference", Kind.TEXT, "reference number")
_LAST_DAY = Field("until", Kind.DATE, "day of leaving")
COSTS = re.compile(r"\bcost(?:s|ing)(?: [£$€])?$")
_PERIOD = re.compile(r"\b(night|hour|da(?=y|ily)|week|month)")
_ROLE_CUES = {
    Role.PRICE: COSTS,
    Role.ORIGIN: re.compile(r"\bfrom$"),
    Role.DESTINATION: re.compile(r" to$"),
    Role.DEPARTS: re.compile(r"\b(?:leav|depart)\w+ at$"),
    Role.ARRIVES: re.compile(r"\barriv\w+ (?:at|by)$"),
}
_DENIED = re.compile(r"\b(?:no|without|not|\w+n't|lacks)\b(?!.*\b(?:but|has|with|it|and is)\b)")
_UNKNOWN_AFTER = re.compile(r"^(?:(?:,|and) [\w -]+ )*not listed")
_IRREGULAR_UNITS = {"person": "people"}


@dataclass(frozen=True, slots=True)
class Subject:
    """What "it" can be."""

    domain: Domain
    facts: Mapping[Field, Collection[Value]]
    row: Row | None


def of_row(town: Town, row: Row) -> Subject:
    domain = town.schema[row.domain]
    facts = {domain.fields[key]: set(map(comparable, values)) for key, values in row.facts.items()}
    return Subject(domain, facts, row)


def of_booking(town: Town, booking: Booking | Request) -> Subject:
    domain, row = town.schema[booking.domain], town.row(booking.row or "")
    facts = {**(of_row(town, row).facts if row else {}), _REFERENCE: {comparable(booking.reference or "")}}
    if domain.name and booking.name:
        facts.setdefault(domain.name, {comparable(booking.name)})
    for key, value in booking.details.items():
        if field := domain.details.get(key) or domain.fields.get(key) or domain.field_for(Role.DATE):
            facts[field] = {comparable(value)}
    if (nights := domain.detail_for(Role.NIGHTS)) and {DATE_KEY, nights.key} <= booking.details.keys():
        last = date.fromisoformat(booking.details[DATE_KEY]) + timedelta(int(booking.details[nights.key]))
        facts[_LAST_DAY] = {last.isoformat()}
    return Subject(domain, facts, row)


def bears_on(mention: Mention, domain: Domain) -> bool:
    """An everyday word that is only another domain's value or label claims nothing here."""
    return (
        not mention.text.islower()
        or any(each.domain in (None, domain.key) for each in mention.readings)
        or not mention.readings
    )


def holds(mention: Mention, subject: Subject) -> bool:
    own = [each for each in mention.readings if each.domain in (None, subject.domain.key)]
    if not bears_on(mention, subject.domain) or _is_plain_noun(mention, subject):
        return True
    values = {each.value for each in mention.readings} - {None}
    if any(not values.isdisjoint(subject.facts[field]) for field in _meant(mention, subject)):
        return True
    return any(each.value is None and _label_holds(mention, each, subject) for each in own)


def is_unknown(mention: Mention, subject: Subject) -> bool:
    """Of a sentence that pleads ignorance: whether the row indeed lacks any field that the mention labels."""
    labels = [
        each.field for each in mention.readings if each.value is None and each.domain == subject.domain.key
    ]
    return not labels or any(field not in subject.facts for field in labels)


def _is_plain_noun(mention: Mention, subject: Subject) -> bool:
    """ "Hotel" is a claim about the type only in "is a hotel"."""
    is_noun = mention.text in (subject.domain.noun, subject.domain.plural)
    return is_noun and not re.search(r"\bis an? (?:\S+ ){0,5}$", f"{mention.before} ")


def _meant(mention: Mention, subject: Subject) -> list[Field]:
    """The fields that the words around a value let it be of."""
    if mention.before.endswith(" until"):
        return [field for field in subject.facts if field is _LAST_DAY]
    fields = [field for field in subject.facts if field is not _LAST_DAY]
    every = [*subject.domain.fields.values(), *subject.domain.details.values(), _REFERENCE]
    labelled = [
        field
        for field in every
        if re.search(
            rf"\b{re.escape(field.label.casefold())}(?: for @)? (?:is|are|of)(?: an?| [“£$€])?$",
            mention.before,
        )
    ]
    unit = mention.after.removeprefix("- ").partition(" ")[0]
    unit = _IRREGULAR_UNITS.get(unit, unit).removesuffix("s")
    counted = [field for field in every if field.unit.removesuffix("s") == f"{{}} {unit}"]
    placed = [
        field
        for field in every
        if field.role in _ROLE_CUES and _ROLE_CUES[field.role].search(f" {mention.before}")
    ]
    meant = [field for field in labelled or counted or placed or fields if field in subject.facts]
    if rate := COSTS.search(mention.before) and re.match(rf"(?:\w+ )?an? {_PERIOD.pattern}", mention.after):
        return [field for field in meant if _PERIOD.findall(field.label) in ([], [rate[1]])]
    return meant


def _label_holds(mention: Mention, label: Reading, subject: Subject) -> bool:
    """To name a flag is to say that the row has it, and "no entrance fee" gives the fee."""
    assert label.field
    held, is_denied = subject.facts.get(label.field, ()), bool(_DENIED.search(mention.before))
    if _UNKNOWN_AFTER.match(mention.after):
        return not held
    if label.field.kind is not Kind.FLAG:
        is_free = label.field.role is Role.PRICE and mention.before.endswith(" no")
        return not is_free or 0 in held or "free" in held
    if quoted := re.match(r"listed as “ (\w+)", mention.after):
        return any(str(value).startswith(quoted[1]) for value in held)
    return mention.after.startswith("listed as “ @") or (NO if is_denied else YES) in held
