"""MultiWOZ's slots and values, as the schema's fields, details and constraints."""

import re
from collections.abc import Iterator
from datetime import date

from service.database import Town
from service.dialogue.commands import Command, Constrain, Give, Refer
from service.schema import Anything, Between, Constraint, Kind, Role, Shape
from service.schema.calendar import WEEKDAYS, next_weekday, weekday
from service.schema.constraints import exactly, only_value
from service.understanding.context import Context
from training.data.ontology import BOOKING_SLOTS, DONTCARE, SEARCH_SLOTS
from training.data.reply_acts import detail_key
from training.data.spelling import NUMBER_SLOTS, TIME_SLOTS
from training.tracker.corpora.multiwoz_words import NOUNS

Slot = tuple[str, str]

_ISO_TIME = re.compile(r"(?:[01]\d|2[0-4]):[0-5]\d")


def is_held(town: Town, domain: str, slot: str) -> bool:
    schema = town.schema
    return domain in schema and (slot in schema[domain].fields or _is_detail(town, (domain, slot)))


def _is_detail(town: Town, slot: Slot) -> bool:
    domain = town.schema[slot[0]]
    return domain.shape is Shape.SERVICE or slot[1] in BOOKING_SLOTS.get(slot[0], ())


def pair(town: Town, slot: Slot) -> Slot:
    return (slot[0], detail_key(slot[1])) if _is_detail(town, slot) else slot


def command_for(town: Town, today: date, slot: Slot, value: str) -> Command | None:
    """None for a value that makes no sense there."""
    domain, name = slot
    if value != DONTCARE:
        if name == "day" and value in WEEKDAYS:
            value = next_weekday(value, today).isoformat()
        elif name == "day" or (name in NUMBER_SLOTS and not value.isdecimal()):
            return None
        if name in TIME_SLOTS and not _ISO_TIME.fullmatch(value):
            return None
    if _is_detail(town, slot):
        return None if value == DONTCARE else Give(domain, detail_key(name), value)
    field = town.schema[domain].fields[name]
    wish: Constraint = exactly(value)
    if value == DONTCARE:
        wish = Anything()
    elif field.kind is Kind.TIME:
        wish = Between(low=value) if field.role is Role.DEPARTS else Between(high=value)
    elif field.kind is Kind.NUMBER:
        wish = exactly(float(value))
    return Constrain(domain, name, wish)


def is_known(context: Context, command: Command) -> bool:
    if isinstance(command, Give):
        return context.details.get(command.domain, {}).get(command.detail) == command.value
    return isinstance(command, Constrain) and (
        context.constraints.get(command.domain, {}).get(command.field) == command.constraint
    )


def settled_in(context: Context, slot: Slot, value: str) -> Iterator[str]:
    """The other domains in which this value is settled."""
    domain, name = slot
    for source in NOUNS:
        row, details = context.focus.get(source), context.details.get(source, {})
        wish = only_value(context.constraints.get(source, {}).get(name))
        if name in ("departure", "destination"):
            settled = [row.name] if row and domain == "taxi" else []
        elif name == "day":
            settled = [weekday(str(day)) for day in (wish, details.get("date")) if day]
        elif name in TIME_SLOTS:
            settled = [details.get("time", "")]
        else:
            settled = [
                str(each) for each in (wish, details.get(name), *(row.facts.get(name, ()) if row else ()))
            ]
        if source != domain and value in settled:
            yield source


def pair_of(command: Constrain | Give | Refer) -> Slot:
    key = (
        command.field
        if isinstance(command, Constrain)
        else command.detail
        if isinstance(command, Give)
        else command.key
    )
    return command.domain, key


def slots_of(domain: str) -> tuple[str, ...]:
    return (*SEARCH_SLOTS[domain], *BOOKING_SLOTS.get(domain, ()))
