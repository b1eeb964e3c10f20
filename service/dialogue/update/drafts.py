"""How the booking that is being filled in takes in a message, and when it is dropped."""

from collections.abc import Sequence

from msgspec.structs import replace

from service.dialogue import commands as c
from service.dialogue.acts import Move
from service.dialogue.commands import WITHDRAWALS, Book, Change, Give, Signal
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import MAX_REMINDERS, Draft, Frame, State
from service.dialogue.update.frames import chosen
from service.dialogue.update.needs import with_needs
from service.dialogue.update.notes import noted, placed
from service.dialogue.update.selection import Selection
from service.schema import Domain, Kind, Shape
from service.schema.calendar import DATE_KEY
from service.schema.details import NOTE
from service.schema.slots import EITHER_TIME, details_of, overlaid


def drop_drafts(state: State, commands: Commands, selections: Sequence[Selection]) -> State:
    """A half-filled booking outlasts talk of other things. One that was read back outlasts an aside."""
    if commands.has(Signal.BYE) and not commands.has(Signal.YES, Book, Change, Give, c.Note):
        return replace(state, drafts=(), parked=())
    cancelled = [each.bookings for each in selections if isinstance(each.order, c.Cancel)]
    references = {bookings[0].reference for bookings in cancelled if len(bookings) == 1}
    state = state.keeping(lambda draft: draft.changes not in references)
    read_back = [each for each in state.all_drafts if state.is_read_back(each)]
    if commands.has(*WITHDRAWALS) and not (state.is_choosing or commands.orders):
        return state if state.awaits_cancelling else _called_off(state, commands, read_back)

    if (
        commands.asks
        or commands.has(Signal.YES, c.Note, c.Unheld, c.Ambiguous, c.Alarm)
        or is_aside(commands, state)
    ):
        return state
    if not any(commands.about(draft.domain) for draft in read_back):
        state = state.keeping(lambda draft: draft not in read_back)
    is_elsewhere = bool(commands.domains)
    return state.keeping(
        lambda e: not (e.changes and is_elsewhere) or e.is_queued or commands.about(e.domain)
    )


def is_aside(commands: Commands, state: State) -> bool:
    """Whether they leave a read-back unanswered: they only search for something else, or were not read."""
    is_elsewhere = {each.domain for each in state.pending}.isdisjoint(commands.domains)
    is_passing = (commands.searches and is_elsewhere) or commands.without(*c.ASIDES) == (Signal.UNCLEAR,)
    has_moved_on = commands.has(Book, Give, Change, c.Cancel, *c.REFUSALS) or state.repeats >= MAX_REMINDERS
    return is_passing and not has_moved_on and bool(state.pending) and not state.awaits_cancelling


def _called_off(state: State, commands: Commands, read_back: Sequence[Draft]) -> State:
    """A no is to all that was read back, unless the request has singled one out."""
    key = next(iter(commands.domains if read_back[1:] else ()), None)
    if not key:
        state = state.keeping(lambda draft: draft not in read_back)
    if not (key := key or (state.question and state.question.domain) or state.domain):
        return state
    frame = state.frame(key)
    details = {} if commands.has(Signal.NEVER_MIND) and not frame.is_booked else frame.details
    return state.without_draft(key).with_frame(key, details=details, is_declined=True)


def update_draft(
    domain: Domain, commands: Commands, state: State, before: State, situation: Situation
) -> State:
    """`state` has taken in the message's search, and `before` has not."""
    if not domain.details:
        return state
    says, frame = commands.about(domain.key), state.frame(domain.key)
    draft = _next_draft(domain, commands, state, before.frame(domain.key).focus)
    if draft:
        draft = replace(draft, retracted=_retracted(domain, draft, says))
    if draft and draft.changes:
        return state.with_draft(replace(draft, details=_altered(domain, draft, says, situation)))
    if state.unplaced and (draft or says.searches or says.has(c.Seek)):
        says, state = placed(domain, state, situation).plus(*says), replace(state, unplaced=())
    if draft or says.has(Give, c.Note, c.Retract):
        is_spent = frame.is_booked and not (draft and draft.replaces)
        details = _given(domain, {} if is_spent else frame.details, says)
        if draft and c.Note("", domain.key) not in says:
            details[NOTE.key] = with_needs(details.get(NOTE.key, ""), domain, before, state, situation)
        details = {key: value for key, value in details.items() if value}
        frame = replace(frame, details=details, is_booked=False, is_declined=False)
    row = situation.row(draft.row or frame.focus) if draft else None
    if row and says.has(Book, Give) and not says.has(c.Browse):
        frame = chosen(domain, frame, row, situation)
    state = state.with_draft(draft) if draft else state.without_draft(domain.key)
    return state.turned_to(domain.key, frame)


def _next_draft(domain: Domain, commands: Commands, state: State, focus: str | None) -> Draft | None:
    says, draft = commands.about(domain.key), state.draft(domain.key)
    if draft and (says.searches or any(each.key not in domain.details for each in says.of(c.Retract))):
        draft = _after_search(draft, domain, commands, state, focus)
    if draft and not (draft.changes and says.has(Book) and not state.pending):
        return draft
    is_return = any(book.is_return for book in says.of(Book))
    outward = [each.place for each in state.parked if is_return and each.domain == domain.key]
    is_another = domain.shape is Shape.SERVICE and any(book.is_again for book in says.of(Book))
    draft = Draft(domain.key, reverses=max(outward, default=0), is_another=is_another)
    return draft if _begins(domain, commands, state.frame(domain.key)) else None


def _begins(domain: Domain, commands: Commands, frame: Frame) -> bool:
    """A draft commits the user to nothing, so details for the row in focus begin one, as do all the
    details for whatever journey the search finds. A venue is the user's to choose first."""
    says = commands.about(domain.key)
    if frame.is_booked and not says.without(Book, c.Seek) and commands.has(c.Unheld, c.Cancel):
        return False  # about the booking that was made: "can we have a table by the window?"
    if says.has(Book) or commands.has(*WITHDRAWALS, c.Total):
        return says.has(Book)
    if says.has(c.Retract) and frame.details and not frame.is_booked:
        return True
    if domain.shape is Shape.SERVICE:
        return says.has(Give, c.WrongWeekday, c.Seek) and not commands.asks
    given = {give.detail for give in says.of(Give)} | set(() if frame.is_booked else frame.details)
    is_journey = domain.shape is Shape.TIMETABLE and bool(frame.constraints)
    is_complete = is_journey and not says.has(c.Seek) and given >= {*domain.required}
    is_named = domain.name is not None and domain.name.key in frame.constraints
    is_looking = says.has(c.Constrain) and not (is_journey or is_named or commands.has(Signal.YES))
    return says.has(Give, c.WrongWeekday) and ((frame.focus is not None and not is_looking) or is_complete)


def _after_search(
    draft: Draft, domain: Domain, commands: Commands, state: State, focus: str | None
) -> Draft | None:
    says = commands.about(domain.key)
    is_in_passing = (
        commands.asks and not says.has(Book, Give, c.Browse, c.Sort) and not commands.has(Change, Signal.NO)
    )
    if is_in_passing and domain.shape is Shape.VENUES:
        return replace(draft, row=draft.row or focus)  # "what is the address of that other place?"
    if not draft.changes or domain.shape is Shape.TIMETABLE:
        return replace(draft, row=None)
    if state.frame(domain.key).focus == draft.row and not says.has(c.Browse):
        return draft
    # A booking at another venue is a new booking, and the old one is cancelled only once that is made.
    is_moving = commands.has(Change) or (state.has_asked(Move.ASK_CHANGE) and not says.has(Book))
    return Draft(domain.key, replaces=draft.changes) if is_moving else None


def _given(domain: Domain, details: dict[str, str], says: Commands) -> dict[str, str]:
    """A detail that is taken back is left empty."""
    kept = {key: value for key, value in details.items() if key != DATE_KEY or not says.has(c.WrongWeekday)}
    given = {each.key: "" for each in says.of(c.Retract)} | {
        each.detail: each.value for each in says.of(Give)
    }
    if says.has(c.Note):
        given[NOTE.key] = noted(details.get(NOTE.key, ""), says)
    return details_of(domain, overlaid(domain, kept, given))


def _altered(domain: Domain, draft: Draft, says: Commands, situation: Situation) -> dict[str, str]:
    """A note adds to the one that the booking has."""
    booking = situation.booking(draft.changes)
    note = booking.latest.details.get(NOTE.key) if booking and says.has(c.Note) else None
    return _given(domain, ({NOTE.key: note} if note else {}) | draft.details, says)


def _retracted(domain: Domain, draft: Draft, says: Commands) -> tuple[str, ...]:
    """Until each is given again. A booking can do without its rooms or its staff, but not without a day."""
    fields = (domain.details.get(key) for key in (*draft.retracted, *(e.key for e in says.of(c.Retract))))
    needed = [each for each in fields if each and (not each.is_optional or each.kind is Kind.DATE)]
    given = {give.detail for give in says.of(Give)}
    if given & (times := {each.key for each in domain.details.values() if each.role in EITHER_TIME}):
        given |= times
    return tuple(dict.fromkeys(each.key for each in needed if each.key not in given))
