"""When a venue must be open, where the words only say when the user is coming."""

import re
from collections.abc import Sequence

from service.database import Row
from service.dialogue import commands as c
from service.dialogue.commands import Command
from service.schema import Domain, OpenAt, Role
from service.understanding.marks import Day, Period, typical_time
from service.understanding.scene import Scene

_MOST_CHECKED = 50  # rows
_NO_VISIT = re.compile(r"\b(?:till?|until|since|by|before|after|from|last) $")
_OPEN_THEN = re.compile(r"\bopen (?:then|at that time|that day)\b", re.IGNORECASE)


def with_visit(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    """ "A pub for lunch on Monday" must be open then, which is said if one that fits is closed."""
    own = [each for each in commands if isinstance(each, c.DomainCommand)]
    domain = scene.town.schema[own[0].domain] if len({each.domain for each in own}) == 1 else None
    if not (domain and domain.hours and (when := _when(scene))) or _is_seen_to(domain, own, when):
        return commands
    days = [scene.words((mark.start, mark.end)) for mark in scene.marks if isinstance(mark, Day)]
    rest = [each for each in commands if not (isinstance(each, c.Unheld) and each.words in days)]
    rows, is_one = _in_question(scene, domain, own)
    if len(rest) == len(commands) and all(scene.town.is_open(row, when) is not False for row in rows):
        return commands
    return [*rest, (c.Ask if is_one else c.Constrain)(domain.key, domain.hours.key, when)]


def _when(scene: Scene) -> OpenAt | None:
    days = [m for m in scene.marks if isinstance(m, Day) and not scene.words((m.start, m.end)).isdecimal()]
    if not days and _OPEN_THEN.search(scene.text):
        said = (each for act in scene.context.said for each in act.wanted.values())
        return next((each for each in said if isinstance(each, OpenAt)), None)
    if len({each.date for each in days}) != 1 or scene.is_negated(days[0].start):
        return None
    if _NO_VISIT.search(scene.clause_before(days[0].start)):
        return None
    meals = (typical_time(mark, scene.marks) for mark in scene.marks if isinstance(mark, Period))
    return (
        OpenAt(days[0].date, next(meals, None)) if days[0].date >= f"{scene.context.now:%Y-%m-%d}" else None
    )


def _is_seen_to(domain: Domain, commands: Sequence[c.DomainCommand], when: OpenAt) -> bool:
    """A booking's own date and time keep closed venues out of its search, but a meal is no time."""
    fields = [domain.fields.get(e.field or "") for e in commands if isinstance(e, c.Constrain | c.Ask)]
    given = {domain.details[each.detail].role for each in commands if isinstance(each, c.Give)}
    is_asked = any(isinstance(each, c.Ask) for each in commands)
    is_meal = when.time and Role.TIME not in given and not any(isinstance(e, c.Book) for e in commands)
    return domain.hours in fields or bool(domain.details and not is_asked and not is_meal)


def _in_question(scene: Scene, domain: Domain, commands: Sequence[Command]) -> tuple[Sequence[Row], bool]:
    """The rows that the message may be about, and whether it is about one in particular."""
    wishes = {each.field: each.constraint for each in commands if isinstance(each, c.Constrain)}
    focus = scene.context.focus.get(domain.key)
    if focus and not wishes and any(isinstance(each, c.Ask) for each in commands):
        return [focus], True
    name = domain.name.key if domain.name else ""
    held = {} if name in wishes else scene.context.constraints.get(domain.key, {})
    wanted = {key: each for key, each in held.items() if key != name} | wishes
    return scene.town.find(domain.key, wanted)[:_MOST_CHECKED], name in wishes
