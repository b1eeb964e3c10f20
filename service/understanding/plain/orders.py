"""Messages about a booking that stands, which the network took for a new one, or for nothing."""

import re
from collections.abc import Sequence

from service.booking.record import Booking
from service.dialogue import commands as c
from service.dialogue.acts import Move
from service.dialogue.commands import Command, Signal
from service.dialogue.heard import Commands
from service.schema import Role
from service.schema.slots import ENDS, TIMES
from service.understanding.marks import Number
from service.understanding.orders import owned_kind
from service.understanding.scene import Scene

_CALLING_OFF = re.compile(
    r"\b(?:(?:have|got|need|want|like) to|better|must|please|pls|gonna) cancel\b|\bbe cancell?ed,? please"
    r"|\b(?:i|we) (?:can['\u2019]?t|cannot|can no longer) (?:make it|come)\b"
    r"|\b(?:i|we) (?:don['\u2019]?t|do not|won['\u2019]?t|no longer) need (?:the|my|our) ",
    re.IGNORECASE,
)
_SUPPOSING = re.compile(r"\b(?:if|in case|unless|whether|hope\w*|might|may)\b", re.IGNORECASE)
_CHECKING = re.compile(
    r"\bwhat time (?:was|did)\b|\bconfirm the\b|\b(?:what|the|my) (?:details|reference)\b"
    r"|\b(?:summary|recap)\b",
    re.IGNORECASE,
)
_HOW_SOON = re.compile(r"(?:\w+\W+)?(?:when|how (?:long|soon|will|do)) ", re.IGNORECASE)
_SOMETHING_NEW = re.compile(r"\b(?:and|also|then|book|reserve|another|second|new)\b", re.IGNORECASE)
_THE_RETURN = re.compile(r"\b(?:make|move|change|push|put) (?:the|my|our) return\b", re.IGNORECASE)
_MOVING = re.compile(r"\b(?:change(?! of)|move|switch|reschedule|postpone|make it)\b", re.IGNORECASE)
_RESIZING = re.compile(r"\b(?:(?:reduce|increase|decrease)(?: \w+){0,2}|up|down) to $")
_IDLE = (Signal.UNCLEAR, Signal.OFF_TOPIC, Signal.REMARK, Signal.THANK, Signal.UNSURE)
_REFUSING = (Signal.DECLINE, Signal.NEVER_MIND)


def with_orders(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    if not scene.context.bookings:
        return commands
    heard = Commands(_as_party(scene, each) for each in commands)
    if heard.has(c.Cancel) and not (heard.has(c.Give, c.Shift) or _MOVING.search(scene.text)):
        return heard.without(c.Change)  # "cancel it, change of plan"
    heard = _one_change(scene, heard)
    return _unheard(scene, heard) or _no_new_booking(scene, heard)


def _one_change(scene: Scene, heard: Commands) -> Commands:
    """One change is read back at a time, so a second is admitted, and has to be asked for again."""
    further = heard.of(c.Change)[1:]
    if not further:
        return heard
    return heard.without(*further).plus(c.Unheld(None, scene.words(scene.clauses()[-1]), is_question=False))


def _unheard(scene: Scene, heard: Commands) -> Sequence[Command]:
    """A bare "okay" would let the user think that a booking was seen to, so it is read back or stated."""
    said = scene.context.said
    is_asked = any(act.move.is_question and act.move not in (Move.ASK_MORE, Move.ASK_NEED) for act in said)
    if is_asked or scene.context.filling:
        return ()
    is_idle, off = not heard.without(*_IDLE, *_REFUSING), _CALLING_OFF.search(scene.text)
    if is_idle and off and not (_SUPPOSING.search(scene.text) or scene.is_negated(off.start())):
        return [c.Cancel(c.Which(owned_kind(scene))), Signal.UNSURE]
    is_waiting = any(act.move is Move.REQUESTED for act in said) and _HOW_SOON.match(scene.text)
    is_after_booking = any(act.request for act in said)
    if is_idle and (
        is_waiting or (is_after_booking and (heard.has(*_REFUSING) or _CHECKING.search(scene.text)))
    ):
        return [c.Show()]
    return ()


def _no_new_booking(scene: Scene, heard: Commands) -> Sequence[Command]:
    booked = {each.domain for each in scene.context.bookings}
    rest = heard.without(
        *(each for each in heard.of(c.Book) if each.domain in booked and not each.is_instead)
    )
    if _SOMETHING_NEW.search(scene.text):
        return heard
    if _THE_RETURN.search(scene.text) and (back := _way_back(scene)):
        return [c.Change(c.Which(reference=back.reference)), *rest.without(c.Change)]
    return rest if heard.has(c.Change) else heard


def _as_party(scene: Scene, command: Command) -> Command:
    """A booking is moved to three o'clock, but it is reduced to three people."""
    if not isinstance(command, c.Give):
        return command
    domain = scene.town.schema[command.domain]
    party, numbers = domain.detail_for(Role.PARTY), [mark for mark in scene.marks if isinstance(mark, Number)]
    if not party or domain.details[command.detail].role not in TIMES or len(numbers) != 1:
        return command
    is_last = not scene.text[numbers[0].end :].lower().replace("please", "").strip(" ,.!?")
    is_resized = is_last and _RESIZING.search(scene.clause_before(numbers[0].start))
    is_moved = _MOVING.search(scene.text)  # "move it up to six"
    return c.Give(domain.key, party.key, f"{numbers[0].value:g}") if is_resized and not is_moved else command


def _way_back(scene: Scene) -> Booking | None:
    """The latest booking that reverses an earlier one."""
    routes: list[list[str | None]] = []
    back = None
    for booking in scene.context.bookings:
        domain = scene.town.schema.get(booking.domain)
        slots = (*domain.fields.values(), *domain.details.values()) if domain else ()
        route = [booking.details.get(each.key) for role in ENDS for each in slots if each.role is role]
        back = booking if route and route[::-1] in routes else back
        routes.append(route)
    return back
