"""Words that point to a row by what has been said of it, or of another."""

import re
from collections.abc import Iterator, Sequence

from service.dialogue import commands as c
from service.dialogue.acts import Move
from service.dialogue.commands import Command, Signal
from service.schema import YES, Kind
from service.schema.constraints import exactly, only_value
from service.understanding.marks import Number, Position, Term
from service.understanding.scene import Scene

_THE_ONE = re.compile(
    r"\b(?:the (?:one|place)|whichever(?: one)?) (?:that|which|with|without|in|has)\b", re.I
)
_EARLIER = re.compile(
    r"\bthe (?:(?P<first>first|original)|previous|earlier) (?:one|place|option|suggestion)\b"
    r"|\bthe one before\b",
    re.IGNORECASE,
)
_ONE_THAT_DOES = re.compile(
    r"\b(?:one|somewhere|anywhere|any|an?(?:other)? \w+(?: \w+)?) (?:that|which) (?:does|do|is|are|has|have)"
    r"(?: one| it)?(?:,? (?:then|please|instead|though))*[.?!]*$",
    re.IGNORECASE,
)
_WHAT_ABOUT = re.compile(r"(?:\w+\W+)?(?:what about|how about|and) ", re.IGNORECASE)
_ANSWERS = (Move.INFORM, Move.UNKNOWN, Move.OPEN, Move.CLOSED)
_THE = re.compile(r"\b(?:the|other|number|option)\b", re.IGNORECASE)
_OWNED = re.compile(r"\b(?:my|our|for the) $")
_BESIDE_THE_POINT = (Signal.UNCLEAR, Signal.REMARK, Signal.OFF_TOPIC, Signal.YES, Signal.NO)


def with_rows(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    for mend in (_without_count, _by_name_alone, _of_booked, _same_question):
        commands = mend(scene, commands)
    return _among_listed(scene, commands) or _earlier(scene, commands) or _unlike(scene, commands) or commands


def _without_count(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    """A number that gives the detail which was asked for is not a place in the list as well."""
    asked = {key for act in scene.context.said if act.move is Move.ASK_DETAIL for key in act.details}
    numbers = {(mark.start, mark.end) for mark in scene.marks if isinstance(mark, Number)}
    pointers = {(mark.start, mark.end) for mark in scene.marks if isinstance(mark, Position | Term)}
    is_answer = any(isinstance(each, c.Give) and each.detail in asked for each in commands)
    if is_answer and len(numbers) == 1 and pointers <= numbers and not _THE.search(scene.text):
        return [each for each in commands if not isinstance(each, c.Pick)]
    return commands


def _by_name_alone(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    """In "Nandos first", the name outranks what sounds like a place in the list."""
    wishes = {(e.domain, e.field): e.constraint for e in commands if isinstance(e, c.Constrain)}
    for pick in (each for each in commands if isinstance(each, c.Pick)):
        name, row = scene.town.schema[pick.domain].name, scene.town.row(pick.row)
        named = only_value(wishes.get((pick.domain, name.key))) if name else None
        if row and named not in (None, row.name):
            return [each for each in commands if each != pick]
    return commands


def _of_booked(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    """In "it's three for the curry", the curry is the table that was booked, and no new search."""
    booked = {each.row for each in scene.context.bookings}
    wishes = [each for each in commands if isinstance(each, c.Constrain)]
    row = scene.context.focus.get(wishes[0].domain) if len(wishes) == 1 else None
    if not row or row.key not in booked or any(isinstance(each, c.Book | c.Browse) for each in commands):
        return commands
    wish, terms = wishes[0], (mark for mark in scene.marks if isinstance(mark, Term))
    own = (t for t in terms if any((m.domain, m.field) == (wish.domain, wish.field) for m in t.meanings))
    is_owned = any(_OWNED.search(scene.clause_before(term.start)) for term in own)
    is_amended = any(isinstance(each, c.Give | c.Shift) and each.domain == row.domain for each in commands)
    is_met = row in scene.town.find(row.domain, {wish.field: wish.constraint})
    return [each for each in commands if each != wish] if is_owned and is_amended and is_met else commands


def _same_question(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    """After an answer about one venue, "what about" another asks the same of it."""
    answer = next((act for act in scene.context.said if act.move in _ANSWERS and act.fields), None)
    match [each for each in commands if each is not Signal.UNSURE]:
        case [c.Constrain(key, field)] if answer and answer.domain == key and _WHAT_ABOUT.match(scene.text):
            domain = scene.town.schema[key]
            if domain.fields[field] is domain.name:
                asked = (each for each in answer.fields if each in domain.fields)
                return [*commands, *(c.Ask(key, each, answer.wanted.get(each)) for each in asked)]
    return commands


def _among_listed(scene: Scene, commands: Sequence[Command]) -> list[Command] | None:
    """ "The one that has wifi" is of the list, if just one of the list has."""
    listed = scene.context.listed
    if len(listed) < 2 or not _THE_ONE.search(scene.text):
        return None
    domain = listed[0].domain
    wishes = [each for each in commands if isinstance(each, c.Constrain) and each.domain == domain]
    matches = scene.town.find(domain, {each.field: each.constraint for each in wishes})
    fitting = [row for row in listed if row in matches]
    return [*commands, c.Pick(domain, fitting[0].key), Signal.UNSURE] if len(fitting) == 1 else None


def _earlier(scene: Scene, commands: Sequence[Command]) -> list[Command] | None:
    """Rows that were offered one at a time are no list, but still have a first and a previous."""
    context, words = scene.context, _EARLIER.search(scene.text)
    domain = scene.town.schema.get(context.domain or "")
    if not (words and domain and domain.name) or len(context.listed) != 1:
        return None
    wanted = {k: v for k, v in context.constraints.get(domain.key, {}).items() if k != domain.name.key}
    matches = scene.town.find(domain.key, wanted)
    offered = [key for key in context.offered if (row := scene.town.row(key)) and row in matches]
    is_elsewhere = any(
        isinstance(each, c.Change | c.Cancel | c.Show | c.Constrain | c.Sort) for each in commands
    )
    if len(offered) < 2 or is_elsewhere:
        return None
    rest = (
        each for each in commands if not isinstance(each, c.Pick | c.Browse) and each not in _BESIDE_THE_POINT
    )
    return [c.Pick(domain.key, offered[0 if words["first"] else -2]), *rest, Signal.UNSURE]


def _unlike(scene: Scene, commands: Sequence[Command]) -> list[Command] | None:
    """ "Find one that does" wants what the row was just said to lack."""
    wishes = list(_lacks(scene)) if _ONE_THAT_DOES.search(scene.text) else []
    rest = (each for each in commands if not isinstance(each, c.Browse) and each not in _BESIDE_THE_POINT)
    return [*rest, *wishes] if wishes else None


def _lacks(scene: Scene) -> Iterator[c.Constrain]:
    for act in scene.context.said:
        row = scene.town.row(act.rows[0]) if act.rows else None
        if row and act.move is Move.CLOSED:
            yield from (c.Constrain(row.domain, *each) for each in act.wanted.items())
        elif row and act.move in (Move.INFORM, Move.UNKNOWN):
            fields = (scene.town.schema[row.domain].fields.get(key) for key in act.fields)
            lacking = [f.key for f in fields if f and f.kind is Kind.FLAG and row.value(f) != YES]
            yield from (c.Constrain(row.domain, key, exactly(YES)) for key in lacking[:1])
