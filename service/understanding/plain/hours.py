"""Times that the words give without a clock."""

import re
from collections.abc import Sequence
from datetime import timedelta

from service.dialogue import commands as c
from service.dialogue.commands import Command, Signal
from service.schema import OpenAt, Role
from service.schema.calendar import DAY_MINUTES, clock, minutes
from service.schema.slots import TIMES
from service.understanding.marks import Number, Period, Time
from service.understanding.scene import Scene

DEAD_OF_NIGHT = "03:00"
_ROUND_THE_CLOCK = re.compile(
    r"\b(?:24 ?/ ?7|24[- ]?(?:hours?|hrs?|h)|a?round the clock|(?:open )?all night)\b", re.IGNORECASE
)
_HALF = re.compile(r"(?<!\bi )\b(?P<am>am)\b|\bpm\b", re.IGNORECASE)
_AT = re.compile(r"\bat $")
_EMPTY = (Signal.UNCLEAR, Signal.REMARK, Signal.OFF_TOPIC)


def with_hours(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    return _round_the_clock(scene, commands) or _other_half(scene, commands) or _no_hour(scene, commands)


def _round_the_clock(scene: Scene, commands: Sequence[Command]) -> list[Command] | None:
    """What never shuts is open in the dead of night. The reply says that this was the search."""
    words = _ROUND_THE_CLOCK.search(scene.text)
    named = [domain for key, domain in scene.town.schema.items() if words and scene.named[key, None]]
    hours = [(each, each.hours) for each in named if each.hours]
    if not words or len(hours) != 1 or scene.is_negated(words.start()):
        return None
    if any(isinstance(each, c.Ask | c.Give | c.Book) for each in commands):
        return None
    (domain, field), tomorrow = hours[0], scene.context.now.date() + timedelta(1)
    rest = (e for e in commands if e not in _EMPTY and not (isinstance(e, c.Unheld) and words[0] in e.words))
    return [*rest, c.Constrain(domain.key, field.key, OpenAt(tomorrow.isoformat(), DEAD_OF_NIGHT))]


def _other_half(scene: Scene, commands: Sequence[Command]) -> list[Command] | None:
    """ "No, in the afternoon" corrects a time that was read back by twelve hours."""
    requests = scene.context.pending
    if len(requests) != 1 or any(each not in (*_EMPTY, Signal.NO, Signal.UNSURE) for each in commands):
        return None
    parts = [(m.low.readings[0], m.high.readings[0]) for m in scene.marks if isinstance(m, Period)]
    if half := _HALF.search(scene.text):
        parts.append(("00:00", "11:59") if half["am"] else ("12:00", "23:59"))
    domain, details = scene.town.schema[requests[0].domain], requests[0].details
    for key in (key for key, each in domain.details.items() if each.role in TIMES and key in details):
        other = clock((minutes(details[key]) + DAY_MINUTES // 2) % DAY_MINUTES)
        for time in (other, details[key]):
            if any(low <= time <= high for low, high in parts):
                return [c.Give(domain.key, key, time), Signal.UNSURE]
    return None


def _no_hour(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    """In "two more are coming, make it 8", the 8 is the sum, and not a time."""
    for shift in (each for each in commands if isinstance(each, c.Shift)):
        detail = scene.town.schema[shift.domain].details.get(shift.key)
        held = scene.context.details.get(shift.domain, {}).get(shift.key, "")
        if not (detail and detail.role is Role.PARTY and held.isdecimal()):
            continue
        total = int(held) + shift.amount
        sums = {(m.start, m.end) for m in scene.marks if isinstance(m, Number) and m.value == total}
        times = (m for m in scene.marks if isinstance(m, Time) and (m.start, m.end) in sums)
        hours = {r for m in times if not _AT.search(scene.clause_before(m.start)) for r in m.readings}
        return [each for each in commands if not (isinstance(each, c.Give) and each.value in hours)]
    return commands
