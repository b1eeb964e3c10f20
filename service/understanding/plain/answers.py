"""Answers that only take up what the last reply offered."""

import re
from collections.abc import Iterator, Sequence

from service.dialogue import commands as c
from service.dialogue.acts import Move
from service.dialogue.commands import Command
from service.schema.constraints import exactly
from service.understanding.assent import is_only_assent, is_warm_assent
from service.understanding.marks import Term
from service.understanding.scene import Scene

_TAKING = re.compile(
    r"\W*(?:i|we)(?:['\u2019]ll| will) (?:take|have|go with|go for) (?:it|(?:that|this)(?: one)?)"
    r"(?:,? (?:anyway|then|please|thanks))*\W*",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"(?:is|are|do|does|will|can|what|how|why)\b.*|.*\w \w.*\?", re.IGNORECASE)
_GOING_AHEAD = re.compile(r"\b(?:go ahead|go for it|do it|book it)\b", re.IGNORECASE)
_BESIDE_YES = (c.Signal.YES, c.Signal.THANK, c.Signal.REMARK, c.Signal.UNCLEAR, c.Signal.UNSURE)
_POINTING = frozenset(
    ("the", "one", "and", "what", "how", "about", "i", "mean", "meant", "please", "then", "ok")
)


def is_acceptance(scene: Scene) -> bool:
    is_offered = any(act.move in (Move.ASK_BOOK, Move.ASK_SUITS) for act in scene.context.said)
    return is_offered and _TAKING.fullmatch(scene.text) is not None


def is_plain_yes(scene: Scene, commands: Sequence[Command]) -> bool:
    """Whether the network's doubt of a yes can have no grounds in the words."""
    action = scene.context.awaited
    if action is None or "?" in scene.text or any(each not in _BESIDE_YES for each in commands):
        return False
    return (is_only_assent if c.Signal.YES in commands else is_warm_assent)(scene.text, action)


def with_second_thoughts(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    """A yes comes too late once its read-back was dropped, and so it gets another."""
    context, key = scene.context, scene.context.domain or ""
    was_dropped = any(act.move is Move.DROPPED for act in context.said) and context.details.get(key)
    is_booked = any(booking.domain == key for booking in context.bookings)
    is_yes = c.Signal.YES in commands and all(each in _BESIDE_YES for each in commands)
    if was_dropped and is_yes and not is_booked and _GOING_AHEAD.search(scene.text):
        return [c.Book(key), c.Signal.UNSURE]
    return commands


def row_taken(scene: Scene) -> Iterator[Command]:
    """ "We'll take it", of a row that was only described."""
    key = scene.context.domain or ""
    if key in scene.context.focus and scene.town.schema[key].details and _TAKING.fullmatch(scene.text):
        yield from (c.Book(key), c.Signal.UNSURE)


def reading_chosen(scene: Scene) -> Command | None:
    """After "do you mean King's College or Kings Hedges Pool?", a message of just one's words is that one."""
    words = set(_words(scene.text)) - _POINTING
    for act in scene.context.said:
        if words and act.move is Move.ASK_MEANT and act.domain and act.fields:
            named = [option for option in act.texts if words.issubset(_words(option))]
            if len(named) == 1 and act.fields[0] in scene.town.schema[act.domain].fields:
                return c.Constrain(act.domain, act.fields[0], exactly(named[0]))
            if len(named) == 1:
                return c.Give(act.domain, act.fields[0], named[0])
    return None


def row_chosen(scene: Scene) -> Iterator[Command]:
    """A message that does nothing but name one of the rows that were listed."""
    for term in scene.marks:
        rest = _words(f"{scene.text[: term.start]} {scene.text[term.end :]}")
        if isinstance(term, Term) and _POINTING.issuperset(rest):
            rows = {each.row for each in term.meanings}
            if len(listed := [row for row in scene.context.listed if row.key in rows]) == 1:
                yield c.Pick(listed[0].domain, listed[0].key)
                return


def with_question(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    """A question at a read-back, even one that makes no sense, does not call the booking off."""
    if scene.context.awaited and list(commands) == [c.Signal.UNCLEAR] and _QUESTION.fullmatch(scene.text):
        return [c.Unheld(None, scene.words((0, len(scene.text))), is_question=True)]
    return commands


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
