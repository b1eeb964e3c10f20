"""Days and times that the words imply."""

import re
from collections.abc import Iterator, Sequence

from service.dialogue import commands as c
from service.dialogue.acts import Move
from service.dialogue.commands import Command, Signal
from service.schema import Role, Shape
from service.schema.constraints import exactly
from service.schema.slots import ENDS, TIMES
from service.understanding.marks import Day, Period, Time
from service.understanding.plain.journeys import journeys_sought
from service.understanding.scene import Scene

_NEXT = re.compile(
    r"\bnext (?:available |direct |fast )?(?:train|bus|tram|ferry|coach|departure|service|one)", re.IGNORECASE
)
# A "now" that opens a sentence only changes the subject.
_AT_ONCE = re.compile(
    r"(?<!not )\b(?:asap\b|as soon as (?:possible|\w+ can)|(?:right|straight) ?(?:away|now)|immediately"
    r"|(?<!for )(?<!by )(?<!from )(?<!right )now(?=,? please|[.!?]|$))",
    re.IGNORECASE,
)


def at_once(scene: Scene, commands: Sequence[Command], is_missed: bool) -> Iterator[Command]:
    """ "The next train" is today's, and a taxi "as soon as possible" leaves now."""
    context, urgent = scene.context, _AT_ONCE.search(scene.text)
    others = (
        mark
        for mark in scene.marks
        if not (urgent and urgent.start() < mark.end and mark.start < urgent.end())
    )
    kinds = {type(mark) for mark in others}
    if Day in kinds or not (urgent or _NEXT.search(scene.text)):
        return
    own = [each for each in commands if isinstance(each, c.Seek | c.Constrain | c.Give | c.Book)]
    asking = [act.domain for act in context.said if act.move in (Move.ASK_DETAIL, Move.ASK_FIELD)]
    given = {
        each.detail if isinstance(each, c.Give) else each.field
        for each in own
        if isinstance(each, c.Give | c.Constrain)
    }
    for key in dict.fromkeys(asking if is_missed else (each.domain for each in own)):
        if not (domain := scene.town.schema.get(key or "")):
            continue
        if domain.shape is Shape.TIMETABLE and (day := domain.field_for(Role.DATE)):
            # In a search that has its day, the next train is the one after.
            if day.key not in {*given, *context.constraints.get(domain.key, ())}:
                yield c.Constrain(domain.key, day.key, exactly(f"{context.now:%Y-%m-%d}"))
        elif domain.shape is Shape.SERVICE and urgent and kinds.isdisjoint((Time, Period)):
            ends = [domain.detail_for(role) for role in (Role.DEPARTS, Role.ARRIVES)]
            timed = {*given, *context.details.get(domain.key, ())}
            if ends[0] and not any(end and end.key in timed for end in ends):
                yield c.Give(domain.key, ends[0].key, f"{context.now:%H:%M}")
                yield Signal.UNSURE  # so that it is read back


def soonest(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    """ "The next train" that is sought, with no time, is the first that has yet to leave."""
    if not _NEXT.search(scene.text) or any(
        isinstance(each, c.Sort | c.Browse | c.Change) for each in commands
    ):
        return
    for domain, roles in journeys_sought(scene, commands):
        departs = domain.field_for(Role.DEPARTS)
        if departs and roles.isdisjoint(TIMES) and not roles.isdisjoint(ENDS):
            yield c.Sort(domain.key, departs.key, is_descending=False)


def day_of_moment(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    """ "In four hours" is a date as well as a time."""
    days = {(mark.start, mark.end): mark.date for mark in scene.marks if isinstance(mark, Day)}
    gives = [each for each in commands if isinstance(each, c.Give)]
    for time in (mark for mark in scene.marks if isinstance(mark, Time) and (mark.start, mark.end) in days):
        for give in (each for each in gives if each.value in time.readings):
            day = scene.town.schema[give.domain].detail_for(Role.DATE)
            if day and not day.is_optional and all(each.detail != day.key for each in gives):
                yield c.Give(give.domain, day.key, days[time.start, time.end])


def is_day_given_up(scene: Scene, give: c.Give, commands: Sequence[Command]) -> bool:
    """ "I can't make Monday" gives no new date, so the agent must ask for one."""
    if not any(isinstance(each, c.Change) for each in commands):
        return False
    is_booked = any(give.value in each.details.values() for each in scene.context.bookings)
    days = (mark for mark in scene.marks if isinstance(mark, Day) and mark.date == give.value)
    return is_booked and any(scene.is_negated(day.start) for day in days)


def with_whole_stay(scene: Scene, commands: list[Command]) -> list[Command]:
    """From one day to another is a date and a number of nights, whichever of them was taken."""
    days = [mark for mark in scene.marks if isinstance(mark, Day)]
    # "The weekend" has no ends, and a change from one day to another is a move.
    stay = next((a for a in days if a.nights and any(a.start < b.start < a.end for b in days)), None)
    if not stay or stay.has_wrong_weekday or any(isinstance(each, c.Change) for each in commands):
        return commands
    for domain in scene.town.schema.values():
        day, length = domain.detail_for(Role.DATE), domain.detail_for(Role.NIGHTS)
        if not (day and length):
            continue
        both = {day.key: stay.date, length.key: str(stay.nights)}
        own = [each for each in commands if isinstance(each, c.Give) and each.domain == domain.key]
        given = [each for each in own if each.detail in both]
        if len(given) == 1 and both.pop(given[0].detail) == given[0].value:
            at = commands.index(given[0])
            return [*commands[:at], c.Give(domain.key, *both.popitem()), *commands[at:]]
    return commands
