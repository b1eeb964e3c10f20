"""Messages that are misread whole, because their second half turns the first one round."""

import re
from collections.abc import Callable

from service.dialogue.acts import Move
from service.schema import Schema, Shape
from service.understanding import commands as c
from service.understanding.commands import Command, Signal
from service.understanding.context import Context

_WAY_BACK = re.compile(
    r"\W+(?:and|plus|then) "
    r"(?=(?:then )?(?:an? |the |one |a \w+ )?(?:return(?:ing)?|(?:com|go)ing back|back)\b)",
    re.IGNORECASE,
)
_BRUSHED_ASIDE = re.compile(
    r"\W*(?:oh\W+)?(?:never ?mind|no matter|no worries)\W+(?=\w+\W+\w)", re.IGNORECASE
)
_OFFERS_TO_BOOK = (Move.ASK_BOOK, Move.READ_BACK)

Read = Callable[[str], list[Command]]


def read_in_halves(text: str, schema: Schema, context: Context, read: Read) -> list[Command] | None:
    return _outward_journey(text, schema, context, read) or _after_all(text, read)


def _outward_journey(text: str, schema: Schema, context: Context, read: Read) -> list[Command] | None:
    """A domain holds one journey at a time, so the way back is admitted, and has to be asked for again."""
    if not (joint := _WAY_BACK.search(text)):
        return None
    commands = read(text[: joint.start()])
    keys = {each.domain for each in commands if isinstance(each, c.DomainCommand)}
    if Signal.YES in commands:
        keys |= {act.domain for act in context.said if act.domain and act.move in _OFFERS_TO_BOOK}
    if all(domain.shape is Shape.VENUES for key, domain in schema.items() if key in keys):
        return None
    return [*commands, c.Unheld(None, text[joint.end() :].strip(" .?!"), is_question=False)]


def _after_all(text: str, read: Read) -> list[Command] | None:
    """ "Never mind, we'll take it anyway" gives up a wish, and not the booking."""
    opening = _BRUSHED_ASIDE.match(text)
    commands = read(text[opening.end() :]) if opening else []
    is_going_on = any(each is Signal.YES or isinstance(each, c.Book) for each in commands)
    is_same_row = not any(isinstance(each, c.Seek | c.Constrain | c.Browse) for each in commands)
    return list(dict.fromkeys([*commands, Signal.UNSURE])) if is_going_on and is_same_row else None
