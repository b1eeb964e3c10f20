"""Days that take their meaning from a booking, or from the rest of the message."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from service.dialogue import commands as c
from service.dialogue.carrying import setting
from service.dialogue.commands import Command, Signal
from service.schema import Domain, Field, OpenAt, Role
from service.schema.calendar import DATE_KEY, WEEKDAYS, weekday
from service.schema.slots import plain_value, slot
from service.understanding.marks import Day
from service.understanding.plain.hours import DEAD_OF_NIGHT
from service.understanding.scene import Scene

_WEEKDAY = f"({'|'.join(WEEKDAYS)})"
_THE_WEEKDAY = re.compile(rf"\b(?:the|that) {_WEEKDAY}\b", re.IGNORECASE)
_WEEK_ON = re.compile(
    rf"\bthe (?:following {_WEEKDAY}|{_WEEKDAY} after(?: that)?(?=\W*$|,| instead| please))", re.I
)
_THAT_DAY = re.compile(r"\b(?:that|the same) (?:day|morning|afternoon|evening|night)\b", re.IGNORECASE)
_FIRST_NIGHT = re.compile(r"\b(?:first (?:night|evening|day)|(?:night|day) (?:we|i) arrive)\b", re.IGNORECASE)
_WEEKEND = re.compile(r"\bweekend\b", re.IGNORECASE)
_LEAVE = r"\b(?:leav(?:e|ing)|check(?:ing)?[- ]?out|depart(?:ing)?|go(?:ing)? home)"
_LEAVING = re.compile(rf"{_LEAVE}(?: on)?(?: the)? $")
_LEAVING_AS_BEFORE = re.compile(rf"{_LEAVE}(?: on)? the same (?:day|date)\b", re.IGNORECASE)


def with_dates(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    for mend in (_in_booked_week, _a_week_on, _with_shared_day, _with_day_in_mind):
        commands = mend(scene, commands)
    for domain in scene.town.schema.values():
        if (day := domain.detail_for(Role.DATE)) and (nights := domain.detail_for(Role.NIGHTS)):
            commands = _with_departure(scene, commands, domain, day, nights)
    return commands


def _in_booked_week(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    """With a stay booked from Friday the 14th, "the Saturday" is the 15th, and not the next to come."""
    words = _THE_WEEKDAY.search(scene.text)
    booked = [each.details[DATE_KEY] for each in scene.context.bookings if DATE_KEY in each.details]
    if not (words and booked):
        return commands
    days = (each for each in scene.marks if isinstance(each, Day) and each.start <= words.start(1) < each.end)
    if not (said := next((each.date for each in days if each.is_weekday), None)):
        return commands
    weeks = round((date.fromisoformat(booked[-1]) - date.fromisoformat(said)).days / 7)
    if weeks < 1:
        return commands
    meant = (date.fromisoformat(said) + timedelta(weeks=weeks)).isoformat()
    dated = [(each, _date_of(scene, each)) for each in commands]
    moved = (setting(*found[:2], meant) if found and found[2] == said else each for each, found in dated)
    return [*moved, Signal.UNSURE]


def _a_week_on(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    """With a Friday under discussion, "the Friday after" is a week later."""
    words, key = _WEEK_ON.search(scene.text), scene.context.domain or ""
    held = scene.context.details.get(key, {}).get(DATE_KEY)
    if not (words and held) or held in WEEKDAYS or weekday(held) != (words[1] or words[2]).lower():
        return commands
    if not any(isinstance(each, c.Change | c.Give) for each in commands):
        return commands
    rest = (each for each in commands if not (isinstance(each, c.Give) and each.detail == DATE_KEY))
    return [*rest, c.Give(key, DATE_KEY, f"{date.fromisoformat(held) + timedelta(weeks=1)}"), Signal.UNSURE]


def _with_shared_day(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    """As in "a hotel on Thursday and a train that day"."""
    found = [d for each in commands if (d := _date_of(scene, each))] if _THAT_DAY.search(scene.text) else []
    if len(found) != 1:
        return commands
    source, _, day = found[0]
    keys = {each.domain for each in commands if isinstance(each, c.DomainCommand)} - {source.key}
    others = (domain for key, domain in scene.town.schema.items() if key in keys)
    fields = ((each, each.detail_for(Role.DATE) or each.field_for(Role.DATE)) for each in others)
    return [*commands, *(setting(domain, field, day) for domain, field in fields if field)]


def _with_day_in_mind(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    """An order with no day is for "our first night", or else for the day on which it was to be open."""
    order = next((each for each in commands if isinstance(each, c.Book)), None)
    if not order or any(_date_of(scene, each) or isinstance(each, c.Refer) for each in commands):
        return commands
    context, domain = scene.context, scene.town.schema[order.domain]
    if _FIRST_NIGHT.search(scene.text):
        stays = {key for key, each in scene.town.schema.items() if each.detail_for(Role.NIGHTS)}
        days = [each.details.get(DATE_KEY) for each in context.bookings if each.domain in stays]
    else:
        is_dated = DATE_KEY in context.details.get(domain.key, {})
        wishes = () if is_dated else context.constraints.get(domain.key, {}).values()
        days = [each.date for each in wishes if isinstance(each, OpenAt) and each.time != DEAD_OF_NIGHT]
    field = domain.detail_for(Role.DATE)
    if field and len(days) == 1 and days[0]:
        return [*commands, c.Give(domain.key, field.key, days[0]), Signal.UNSURE]
    return commands


def _with_departure(
    scene: Scene, commands: Sequence[Command], domain: Domain, day: Field, nights: Field
) -> Sequence[Command]:
    """The day of leaving sets a stay's length, and not its start. Moved by a weekend, it keeps its days."""
    start = scene.context.details.get(domain.key, {}).get(day.key)
    if not start or start in WEEKDAYS:
        return commands
    own = [each for each in commands if isinstance(each, c.Give | c.Shift) and each.domain == domain.key]
    match own:
        case [c.Shift(_, day.key, later)] if _LEAVING_AS_BEFORE.search(scene.text):
            return [*commands, c.Shift(domain.key, nights.key, -later)]
        case [c.Give(_, day.key, saturday)] if _is_friday(start) and _WEEKEND.search(scene.text):
            friday = (date.fromisoformat(saturday) - timedelta(1)).isoformat()
            moved = c.Give(domain.key, day.key, friday) if _is_friday(friday) else own[0]
            return [moved if each == own[0] else each for each in commands]
    days = [e for e in scene.marks if isinstance(e, Day) and _LEAVING.search(scene.clause_before(e.start))]
    if not days:
        return commands
    later = sum(each.amount for each in own if isinstance(each, c.Shift) and each.key == day.key)
    length = (date.fromisoformat(days[0].date) - date.fromisoformat(start)).days - later
    length = (length - 1) % 7 + 1 if days[0].is_weekday and length < 1 else length
    if c.Give(domain.key, day.key, days[0].date) not in own or length < 1:
        return commands
    void = [
        each
        for each in own
        if _key_of(each) == nights.key or each == c.Give(domain.key, day.key, days[0].date)
    ]
    return [*(each for each in commands if each not in void), c.Give(domain.key, nights.key, str(length))]


def _is_friday(day: str) -> bool:
    return weekday(day) == "friday"


def _key_of(command: c.Give | c.Shift | c.Constrain) -> str:
    match command:
        case c.Give(_, key) | c.Shift(_, key) | c.Constrain(_, key):
            return key


def _date_of(scene: Scene, command: Command) -> tuple[Domain, Field, str] | None:
    if not isinstance(command, c.Give | c.Constrain):
        return None
    domain = scene.town.schema[command.domain]
    field = slot(domain, _key_of(command))
    if not field or field.role is not Role.DATE:
        return None
    value = command.value if isinstance(command, c.Give) else plain_value(field, command.constraint)
    return (domain, field, str(value)) if value else None
