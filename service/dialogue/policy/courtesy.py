"""What a reply owes besides searches and bookings: greetings, and help when it is stuck."""

from collections.abc import Iterator

from service.dialogue.acts import Act, Ending, Move, Plan
from service.dialogue.commands import Alarm, Ambiguous, Signal
from service.dialogue.policy.bookings import stated
from service.dialogue.situation import Situation
from service.dialogue.update import Update

MISSES_BEFORE_HANDOVER = 3
MAX_READINGS = 4  # A town may have sixteen stops.

_MAX_CONTACTS = 3
_MISSES = {
    Signal.FOREIGN: Move.ENGLISH_ONLY,
    Signal.OFF_TOPIC: Move.OFF_TOPIC,
    Signal.UNCLEAR: Move.NOT_UNDERSTOOD,
}
_PLEASANTRIES = {Signal.GREET: Move.GREET, Signal.THANK: Move.WELCOME}
_AWAITING = (Move.ASK_FIELD, Move.ASK_PICK, Move.ASK_MEANT, Move.ASK_WHICH, Move.ASK_RELAX)


def opening(update: Update, situation: Situation, has_business: bool) -> Iterator[Act]:
    """What comes before the business of a reply, or in its place."""
    commands, contact = update.commands, situation.town.contact
    first = _MISSES if has_business else _MISSES | _PLEASANTRIES
    if commands.has(Alarm):
        yield Act(Move.EMERGENCY)
    yield from [Act(move) for signal, move in first.items() if commands.has(signal)][:1]
    if commands.has(Signal.START_OVER):
        yield Act(Move.STARTED_OVER)
    if commands.has(Signal.PERSON) and situation.can_pass_on:
        yield Act(Move.PASSED_ON, texts=situation.contacts[:_MAX_CONTACTS])
        if contact and not situation.contacts:
            yield Act(Move.HANDOVER, texts=(contact,))
    elif commands.has(Signal.PERSON) or update.state.misses >= MISSES_BEFORE_HANDOVER:
        yield Act(Move.HANDOVER, texts=(contact,) if contact else ())
    is_lost = commands.is_missed or (commands.has(Signal.GREET) and update.before.turn == 0)
    if commands.has(Signal.HELP) or (is_lost and not has_business):
        yield Act(Move.SCOPE)


def closing(update: Update, situation: Situation) -> Ending:
    """For a reply with nothing of its own to ask."""
    commands = update.commands
    if commands.has(Signal.BYE):
        return (Act(Move.FAREWELL),)
    if commands.has(Signal.PERSON) and situation.can_pass_on:
        return (Act(Move.ASK_MORE if situation.contacts else Move.ASK_CONTACT),)
    wants_more = update.says_yes_to(Move.ASK_MORE) and not commands.has(Signal.THANK)
    is_fresh = commands.has(Signal.GREET, Signal.HELP, Signal.START_OVER) or wants_more
    has_helped = update.state.frames or commands.asks or commands.has(Signal.THANK)
    return (Act(Move.ASK_MORE if has_helped and not is_fresh and not commands.is_missed else Move.ASK_NEED),)


def plan_clarification(update: Update) -> Iterator[Plan]:
    for each in update.commands.of(Ambiguous)[:1]:
        fields = (each.field,) if each.field else ()
        texts = each.options[:MAX_READINGS] if each.field else each.options
        yield Plan.asking(Act(Move.ASK_MEANT, each.domain, fields=fields, texts=texts))


def plan_repeat(update: Update, situation: Situation) -> Iterator[Plan]:
    """The last reply if the user asks for it, and its question if they have said nothing to it."""
    before, commands = update.before, update.commands
    is_unanswered = commands.is_missed or not commands.without(Signal.UNSURE, Signal.REMARK, Signal.YES)
    asked_again = before.said[-1:] if is_unanswered and before.has_asked(*_AWAITING) else ()
    for act in before.said if commands == (Signal.REPEAT,) and not before.pending else asked_again:
        booking = situation.bookings.get(act.request.reference or "") if act.request else None
        if booking:
            yield Plan((stated(Move.STATUS, booking),))  # it may have changed since
        elif all(map(situation.row, act.rows)) and act.domain in (None, *situation.town.schema):
            yield Plan.asking(act) if act.move.is_question else Plan((act,))
