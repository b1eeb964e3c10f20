"""Messages that are misread whole, because their second half turns the first one round."""

import re
from collections.abc import Callable

from service.booking.record import Action
from service.dialogue import commands as c
from service.dialogue.acts import Move
from service.dialogue.commands import Command, Signal
from service.dialogue.heard import Commands
from service.schema import Schema, Shape
from service.understanding.assent import is_assent
from service.understanding.context import Context

_WAY_BACK = re.compile(
    r"\W+(?:and|plus|then) (?=(?:[\w'\u2019]+ ){0,5}(?:return(?:ing)?|back)\b)"
    r"|, (?=returning|(?:com|go|head)ing back\b)",
    re.IGNORECASE,
)
_BRUSHED_ASIDE = re.compile(
    r"\W*(?:oh\W+)?(?:never ?mind|nvm|no matter|no worries)\W+(?=\w+\W+\w)", re.IGNORECASE
)
_YES = re.compile(
    r"\W*(?:yes|yeah|yep|ok|okay|sure|fine|great|perfect)\b\W*"
    r"(?:(?:please|thanks|great|perfect|go ahead|that['\u2019]s (?:fine|right|great)"
    r"|(?:book|do)(?: it| that)?(?=[.,!;]| and))\b\W*)*",
    re.IGNORECASE,
)
_SECOND_BOOKING = re.compile(
    r"\b(?:(?P<back>return|way back|(?:one|train|taxi|cab|tickets?|get|come) back)"
    r"|also (?:\S+ ){0,4}(?:book|reserve)|(?:book|reserve) .{1,40} (?:too|as well)"
    r"|(?:book|reserve|need|want) (?:me |us )?(?:a second|another (?:one|table|room|taxi|appointment)))\b",
    re.IGNORECASE,
)
_FURTHER_CHANGE = re.compile(
    r",? and (?=(?:make|change|move|push) (?:the|my|our) (?P<noun>\w+))", re.IGNORECASE
)
_AND_TOO = re.compile(r"and .+ (?:too|as well)\W*", re.IGNORECASE)
_CORRECTING = re.compile(r"\b(?:but|instead|no|not|only|if|how|what|is|does)\b(?<!name is)|n['\u2019]t", re.I)
_INSISTING = re.compile(
    r"(?:\W*(?:no|but|that['\u2019]?s)\b[^.!?]*[.!?]+ |\W*(?:as |like )?)"
    r"(?:i|we)(?:['\u2019]ve| have)? (?:already |just )?(?:said|told you)(?: already)?[,:]? (?=\w)",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"\W*(?:ok(?:ay)?|yes|yeah|yep|right|fine|sure|great|cool|thanks|thank you|sorry)\b"
    r"(?:[^,.!?]{0,20}[,.!]+ ){0,2}\W*(?=\w+\W+\w)",
    re.IGNORECASE,
)
_SLIGHT = (Signal.YES, Signal.THANK, Signal.UNSURE, Signal.UNCLEAR, Signal.OFF_TOPIC)
_ACTIONS = {c.Change: Action.CHANGE, c.Cancel: Action.CANCEL}
_OF_BOOKINGS = (c.Book, c.Change, c.Cancel)
_OFFERS_TO_BOOK = (Move.ASK_BOOK, Move.READ_BACK)

Read = Callable[[str], list[Command]]


def read_in_halves(text: str, schema: Schema, context: Context, read: Read) -> list[Command] | None:
    return (
        _yes_and_another(text, schema, context, read)
        or _outward_journey(text, schema, context, read)
        or _first_change(text, schema, context, read)
        or _after_all(text, read)
        or _said_before(text, read)
    )


def read_past_opening(text: str, commands: Commands, context: Context, read: Read) -> list[Command] | None:
    """An "okay" or a "sorry" can drown what follows it. So where that was all, the rest is read alone."""
    opening = _OPENING.match(text)
    if not opening or commands.without(*_SLIGHT):
        return None
    is_yes, action = commands.has(Signal.YES), context.awaited
    if is_yes and (is_assent(text, action) if action else not context.bookings):
        return None
    rest = Commands(read(text[opening.end() :]))
    if is_yes:
        orders = [each for each in rest.orders if action is not _ACTIONS[type(each)]]
        is_meant = bool(orders) or (action is not None and rest.has(Signal.NEVER_MIND, Signal.DECLINE))
    else:
        is_meant = commands.is_missed and bool(rest.without(*_SLIGHT, Signal.NO, Signal.BYE, Signal.REMARK))
    return [*rest.without(Signal.YES, Signal.UNSURE), Signal.UNSURE] if is_meant else None


def _yes_and_another(text: str, schema: Schema, context: Context, read: Read) -> list[Command] | None:
    """Read whole, the second booking's details would be a correction to the first."""
    requests = context.pending
    yes = _YES.match(text) if len(requests) == 1 and requests[0].action is Action.MAKE else None
    rest = text[yes.end() :] if yes else ""
    second = _SECOND_BOOKING.search(rest)
    if not (second or _AND_TOO.fullmatch(rest)) or _CORRECTING.search(rest):
        return None
    domain = schema[requests[0].domain]
    commands = [each for each in read(rest) if isinstance(each, c.DomainCommand | c.Unheld)]
    is_elsewhere = any(each.domain not in (None, domain.key) for each in commands)
    is_back, name = bool(second and second["back"]), domain.name.key if domain.name else None
    is_named = any(isinstance(each, c.Constrain) and each.field == name for each in commands)
    if is_elsewhere or (is_back and domain.shape is Shape.VENUES) or not (second or is_named):
        return None
    details = (each for each in commands if not isinstance(each, c.Book))
    order = c.Book(domain.key, is_return=is_back)
    return [Signal.YES, c.Then(), order, *details]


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


def _first_change(text: str, schema: Schema, context: Context, read: Read) -> list[Command] | None:
    """Read whole, the two changes of "move the table to eight and make the taxi eleven" would be one."""
    joint = _FURTHER_CHANGE.search(text)
    booked = {each.domain for each in context.bookings} & schema.keys()
    further = {
        key for key in booked if joint and joint["noun"].lower() in (schema[key].noun, schema[key].booked)
    }
    if not (joint and further):
        return None
    first = Commands(read(text[: joint.start()]))
    is_other = first.has(c.Change) and first.domains and further.isdisjoint(first.domains)
    return (
        [*first, c.Unheld(None, text[joint.end() :].strip(" .?!"), is_question=False)] if is_other else None
    )


def _after_all(text: str, read: Read) -> list[Command] | None:
    """ "Never mind, we'll take it anyway" gives up a wish, and "never mind, cancel it" is an order."""
    opening = _BRUSHED_ASIDE.match(text)
    commands = read(text[opening.end() :]) if opening else []
    is_going_on = any(each is Signal.YES or isinstance(each, _OF_BOOKINGS) for each in commands)
    is_same_row = not any(isinstance(each, c.Seek | c.Constrain | c.Browse) for each in commands)
    return list(dict.fromkeys([*commands, Signal.UNSURE])) if is_going_on and is_same_row else None


def _said_before(text: str, read: Read) -> list[Command] | None:
    """What comes before "I said" is a complaint, and its values are the ones that were wrong."""
    opening = _INSISTING.match(text)
    commands = read(text[opening.end() :]) if opening else []
    is_complaint = opening is not None and opening[0].lower().lstrip().startswith(("no", "but", "that"))
    is_understood = commands and Signal.UNCLEAR not in commands
    return list(dict.fromkeys([*commands, *[Signal.UNSURE] * is_complaint])) if is_understood else None
