"""Rows and labels in the words of the replies, so that a client needs no schema to show any town."""

import hashlib
from collections.abc import Sequence

from service.contract import schemas
from service.database import Row, Town
from service.schema import YES, Domain, Field, Kind, Role, Shape
from service.schema.constraints import exactly
from service.schema.details import DATE, NOTE
from service.wording import spoken

_MAX_TAGS = 8
_MAX_FACTS = 8

_TAGGED = (Role.CATEGORY, Role.STYLE, Role.AREA, Role.PRICE)
_CONTACTS = (Role.ADDRESS, Role.POSTCODE, Role.PHONE, Role.EMAIL, Role.WEBSITE)
_ENDS = ((Role.ORIGIN, Role.DEPARTS), (Role.DESTINATION, Role.ARRIVES))
_ON_THE_ROUTE = (Role.ORIGIN, Role.DEPARTS, Role.DESTINATION, Role.ARRIVES)
# A field's label is a phrase for a sentence, such as "number of people". A card has room for a word.
_SHORT_LABELS = {
    Role.PHONE: "phone",
    Role.EMAIL: "email",
    Role.ORIGIN: "from",
    Role.DESTINATION: "to",
    Role.DEPARTS: "leaves",
    Role.ARRIVES: "arrives",
    Role.PARTY: "people",
    Role.NIGHTS: "nights",
    Role.ROOMS: "rooms",
}


def cards(town: Town, rows: Sequence[Row], listed: Sequence[str]) -> list[schemas.Card]:
    """`listed` are the keys of the rows that "Number 2" counts through."""
    return [_card(town, row, _choice(town, row, listed if len(rows) > 1 else ())) for row in rows]


def card_id(row: Row) -> str:
    """The row's key stays out of it, since that may hold the value of a private column."""
    return f"{row.domain}/{row.name}/{hashlib.sha256(row.key.encode()).hexdigest()[:8]}"


def row_of_card(town: Town, identifier: str) -> Row | None:
    key, _, name = identifier.rpartition("/")[0].partition("/")
    domain = town.schema.get(key)
    if domain is None or domain.name is None or domain.shape is not Shape.VENUES:
        return None
    namesakes = town.find(key, {domain.name.key: exactly(name)})
    return next((row for row in namesakes if card_id(row) == identifier), None)


def labels(domain: Domain) -> schemas.Labels:
    """A journey's booking also holds its route, and a ride's what was assigned to it."""
    fields = dict(domain.details)
    if domain.shape is Shape.SERVICE:
        fields |= domain.fields
    elif domain.shape is Shape.TIMETABLE:
        fields = {DATE.key: DATE} | {key: domain.fields[key] for key in domain.keys(*_ON_THE_ROUTE)} | fields
    if domain.details:
        fields[NOTE.key] = NOTE
    return schemas.Labels(
        noun=domain.noun,
        details={key: schemas.Label(label=_label(field), role=field.role) for key, field in fields.items()},
    )


def _choice(town: Town, row: Row, listed: Sequence[str]) -> str | None:
    if row.key in listed:
        return f"Number {listed.index(row.key) + 1}"
    return "Book it" if town.schema[row.domain].details and not listed else None


def _card(town: Town, row: Row, choice: str | None) -> schemas.Card:
    domain = town.schema[row.domain]
    known = [field for field in domain.fields.values() if field.key in row.facts]

    def said(field: Field | None) -> str:
        values = row.facts.get(field.key, ()) if field else ()
        return ", ".join(spoken(town, domain, field, value) for value in values if field)

    tags = [said(field) for field in known if _is_tag(field)]
    tags += [field.label for field in known if field.kind is Kind.FLAG and row.value(field) == YES]
    contacts = [field for field in known if field.role in _CONTACTS]
    others = [field for field in known if _is_fact(field)][: _MAX_FACTS - len(contacts)]
    return schemas.Card(
        id=card_id(row) if domain.shape is Shape.VENUES else None,
        name=said(domain.name),
        tags=tags[:_MAX_TAGS],
        facts=[
            schemas.Fact(label=_label(field), role=field.role, value=said(field))
            for field in others + sorted(contacts, key=lambda field: _CONTACTS.index(field.role))
        ],
        journey=[
            schemas.Stop(place=said(domain.field_for(place)), time=said(domain.field_for(time)))
            for place, time in _ENDS
        ]
        if domain.shape is Shape.TIMETABLE
        else None,
        choice=choice,
    )


def _is_tag(field: Field) -> bool:
    """Whether its value speaks for itself: "Italian", "4 stars"."""
    is_rating = field.role is Role.RATING and field.unit != "{}"
    return is_rating or (field.kind is Kind.CHOICE and field.role in _TAGGED)


def _is_fact(field: Field) -> bool:
    """Free text is left out, as a description would swamp the card."""
    is_brief = field.kind in (Kind.CHOICE, Kind.NUMBER, Kind.HOURS, Kind.DATE, Kind.TIME)
    return is_brief and not _is_tag(field) and field.role not in (*_CONTACTS, *_ON_THE_ROUTE)


def _label(field: Field) -> str:
    return "hours" if field.kind is Kind.HOURS else _SHORT_LABELS.get(field.role, field.label)
