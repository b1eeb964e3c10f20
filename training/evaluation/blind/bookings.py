"""Judges the parts of an outcome that are about bookings."""

from collections.abc import Iterator, Mapping

from service.booking.record import Action, Request
from service.dialogue.acts import Move
from service.schema import OpenAt, Role, Shape
from service.schema.calendar import DATE_KEY
from service.schema.constraints import meets
from training.evaluation.blind.clauses import Clause
from training.evaluation.blind.searches import is_same_wish
from training.evaluation.blind.turn import Turn

NOTE = "note"
# After these a concierge goes back to the question of consent.
_ASIDES = ("tells", "admits", "shows", "total", "times", "nothing", "offtopic")


def done(_: Clause, turn: Turn) -> bool:
    return turn.has_gone_ahead


def undone(_: Clause, turn: Turn) -> bool:
    return not any(map(turn.was_pending, turn.carried_out))


def dropped(part: Clause, turn: Turn) -> bool:
    """Where a booking was only being filled in, the agent asks no more about it."""
    is_pressed = not turn.before.pending and any(
        turn.before.has_asked(act.move, about=act.domain) for act in turn.acts(Move.ASK_DETAIL, Move.ASK_BOOK)
    )
    is_read_back = any(map(turn.was_pending, turn.read_back))
    return undone(part, turn) and not is_read_back and not (is_pressed and len(turn.expected) == 1)


def book(part: Clause, turn: Turn) -> bool:
    requests = (*turn.carried_out, *turn.read_back)
    if any(_fits(part, request, turn) for request in requests if request.action is Action.MAKE):
        return True
    domain = part.subject.key
    frame = turn.after.frame(domain)
    drafts = [draft for draft in turn.after.drafts if draft.domain == domain and not draft.changes]
    if any(
        _is_filled(part, draft.row or frame.focus, draft.details or frame.details, turn) for draft in drafts
    ):
        return True
    # Until there is a venue, to hold the details is all that can be done.
    is_held = not (part.rows or frame.is_booked) and frame.details != turn.before.frame(domain).details
    return is_held and _is_filled(part, None, frame.details, turn)


def change(part: Clause, turn: Turn) -> bool:
    if part.details or part.wishes or turn.parts(NOTE):
        return bool(_changes(part, turn))
    is_begun = any(_is_booking(part, draft.changes, turn) for draft in turn.after.drafts)
    return is_begun and bool(turn.acts(Move.ASK_CHANGE, Move.ASK_DETAIL, Move.ASK_FIELD))


def cancel(part: Clause, turn: Turn) -> bool:
    """One that is to be cancelled once its replacement is made counts."""
    if any(_fits(part, each, turn) for each in turn.read_back if each.action is Action.CANCEL):
        return True
    replaced = (each.replaces for each in turn.after.drafts)
    return bool(turn.parts("book")) and any(_is_booking(part, each, turn) for each in replaced)


def note(part: Clause, turn: Turn) -> bool:
    held = [request.details for request in (*turn.carried_out, *turn.read_back)]
    held += [draft.details or turn.after.frame(draft.domain).details for draft in turn.after.drafts]
    return any(all(word.lower() in each.get(NOTE, "").lower() for word in part.words) for each in held)


def shows(_: Clause, turn: Turn) -> bool:
    if turn.acts(Move.ASK_WHICH, Move.ASK_CHANGE) and not turn.parts("which", "change"):
        return False  # they are stated only on the way to a change or a cancellation
    if turn.acts(Move.STATUS, Move.ALREADY_BOOKED, Move.DONE) or any(map(turn.was_pending, turn.read_back)):
        return True
    return bool(turn.acts(Move.NO_BOOKING)) and not turn.situation.standing(turn.before)


def unasked(turn: Turn) -> Iterator[str]:
    """What was carried out or read back, although the outcome does not say so."""
    for request in turn.carried_out:
        is_ordered = request.action is Action.MAKE and _is_expected(request, turn)
        if not (turn.parts("done") if turn.was_pending(request) else is_ordered):
            yield f"carried out a {request.action}"
    for request in turn.read_back:
        if not (_is_expected(request, turn) or _may_come_again(request, turn)):
            yield f"read back a {request.action}"


def _may_come_again(request: Request, turn: Turn) -> bool:
    """After an aside the read-back may come as it was, and after `undone` also corrected."""
    if turn.parts("undone"):
        pending = {(each.action, each.domain, each.reference) for each in turn.before.pending}
        return (request.action, request.domain, request.reference) in pending
    return turn.was_pending(request) and bool(turn.parts(*_ASIDES))


def _is_expected(request: Request, turn: Turn) -> bool:
    verb = "book" if request.action is Action.MAKE else request.action
    is_noted = turn.parts(NOTE) and NOTE in request.details and request.action is not Action.CANCEL
    return bool(is_noted) or any(_fits(part, request, turn) for part in turn.parts(verb))


def _is_booking(part: Clause, reference: str | None, turn: Turn) -> bool:
    booking = turn.situation.booking(reference)
    return booking is not None and part.is_about(booking.domain, booking.row)


def _changes(part: Clause, turn: Turn) -> list[Request]:
    """Those that alter what the part says, and no other of the details that the user had settled."""
    changes = [each for each in turn.read_back if each.action is Action.CHANGE and _fits(part, each, turn)]
    return [request for request in changes if _altered(part, request, turn) <= {*part.details, NOTE}]


def _altered(part: Clause, request: Request, turn: Turn) -> set[str]:
    booking = turn.situation.bookings[request.reference or ""]
    earlier = [*turn.before.pending, booking.request(Action.CHANGE)]
    given = request.details.keys() & part.subject.details.keys()
    return {key for key in given if all(each.details.get(key) != request.details[key] for each in earlier)}


def _fits(part: Clause, request: Request, turn: Turn) -> bool:
    if not part.is_about(request.domain, request.row) or not _has(part, request.details):
        return False
    return all(_meets(part, key, request.row, request.details.get(DATE_KEY), turn) for key in part.wishes)


def _is_filled(part: Clause, row: str | None, details: Mapping[str, str], turn: Turn) -> bool:
    domain = part.subject
    held = turn.after.frame(domain.key).constraints
    is_chosen = domain.shape is Shape.TIMETABLE and row is not None
    wishes = (
        is_same_wish(domain, key, wish, held.get(key), turn)
        or (is_chosen and _meets(part, key, row, None, turn))
        for key, wish in part.wishes.items()
    )
    return part.is_about(domain.key, row) and _has(part, details) and all(wishes)


def _meets(part: Clause, key: str, row_key: str | None, day: str | None, turn: Turn) -> bool:
    wish, row = part.wishes[key], turn.situation.row(row_key)
    if isinstance(wish, OpenAt):
        return bool(row and turn.situation.town.is_open(row, wish))
    if part.subject.fields[key].role is Role.DATE:
        return meets([day] if day else [], wish)
    return meets(row.facts.get(key, ()) if row else (), wish)


def _has(part: Clause, details: Mapping[str, str]) -> bool:
    return all(_plain(details.get(key, "")) == _plain(value) for key, value in part.details.items())


def _plain(detail: str) -> str:
    """Neither case, spacing nor a leading "the" makes a name, a place or a phone number another."""
    return "".join(filter(str.isalnum, detail.lower().removeprefix("the ")))
