"""How the booking that is being filled in takes in a message, and when it is dropped."""

from msgspec.structs import replace

from service.booking.record import Action
from service.dialogue.acts import Move
from service.dialogue.frames import chosen
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import Draft, Frame, State
from service.schema import Domain, Role, Shape
from service.understanding.commands import (
    Ambiguous,
    Book,
    Browse,
    Cancel,
    Change,
    Give,
    Seek,
    Signal,
    Sort,
    Unheld,
    WrongWeekday,
)

EITHER_TIME = (Role.DEPARTS, Role.ARRIVES)


def drop_drafts(state: State, commands: Commands) -> State:
    """A half-filled booking outlasts talk of other things. One that was read back does not."""
    if commands.has(Signal.BYE) and not commands.has(Signal.YES, Book, Change, Give):
        return replace(state, drafts=())
    is_called_off = commands.has(Signal.NEVER_MIND, Signal.DECLINE)
    is_of_cancellation = any(request.action is Action.CANCEL for request in state.pending) or state.choosing
    domain = state.question.domain if state.question and state.question.domain else state.domain
    if is_called_off and domain and not is_of_cancellation and not commands.has(Cancel, Change):
        frame = state.frame(domain)
        details = {} if commands.has(Signal.NEVER_MIND) and not frame.is_booked else frame.details
        frames = state.frames | {domain: replace(frame, details=details, is_declined=True)}
        return replace(state.without_draft(domain), frames=frames)
    for draft in state.drafts:
        is_read_back = any(
            each.domain == draft.domain and each.action is not Action.CANCEL for each in state.pending
        )
        stays_on_it = (
            commands.asks or commands.about(draft.domain) or commands.has(Signal.YES, Unheld, Ambiguous)
        )
        if not stays_on_it and (is_read_back or (draft.changes and commands.domains)):
            state = state.without_draft(draft.domain)
    return state


def update_draft(
    state: State, domain: Domain, commands: Commands, before: Frame, situation: Situation
) -> State:
    """`state` has the domain's search updated already; `before` is its frame from before that."""
    says, draft = commands.about(domain.key), state.draft(domain.key)
    if not domain.details:
        return state
    if draft and says.searches:
        draft = _after_search(draft, domain, commands, state, before)
    is_read_back = any(request.domain == domain.key for request in state.pending)
    if says.has(Book) and draft and draft.changes and not is_read_back:
        draft = None
    if draft is None and _wants_booking(domain, commands, state.frame(domain.key)):
        draft = Draft(domain.key)
    state = state.with_draft(draft) if draft else state.without_draft(domain.key)
    if draft and draft.changes:
        return state.with_draft(replace(draft, details=_given(draft.details, domain, says)))

    frame = state.frame(domain.key)
    if draft or says.has(Give):
        is_spent = frame.is_booked and not (draft and draft.replaces)
        details = _given({} if is_spent else frame.details, domain, says)
        frame = replace(frame, details=details, is_booked=False, is_declined=False)
    row = situation.row(draft.row or frame.focus) if draft else None
    if row and says.has(Book, Give) and not says.has(Browse):
        frame = chosen(domain, frame, row, situation)
    return state.turned_to(domain.key, frame)


def _after_search(
    draft: Draft, domain: Domain, commands: Commands, state: State, before: Frame
) -> Draft | None:
    says = commands.about(domain.key)
    is_aside = (
        commands.asks and not says.has(Book, Give, Browse, Sort) and not commands.has(Change, Signal.NO)
    )
    if is_aside and domain.shape is Shape.VENUES:
        return replace(draft, row=draft.row or before.focus)  # "what is the address of that other place?"
    if not draft.changes or domain.shape is Shape.TIMETABLE:
        return replace(draft, row=None)
    if state.frame(domain.key).focus == draft.row and not says.has(Browse):
        return draft
    was_asked = state.question is not None and state.question.move is Move.ASK_CHANGE
    is_moving = commands.has(Change) or (was_asked and not says.has(Book))
    return Draft(domain.key, replaces=draft.changes) if is_moving else None


def _wants_booking(domain: Domain, commands: Commands, frame: Frame) -> bool:
    """A draft commits the user to nothing, so details for the row in focus are enough to begin one."""
    says = commands.about(domain.key)
    if says.has(Book):
        return True
    if commands.has(Signal.DECLINE):
        return False
    if domain.shape is Shape.SERVICE:
        return says.has(Give, Seek, WrongWeekday) and not commands.asks
    return frame.focus is not None and says.has(Give, WrongWeekday)


def _given(details: dict[str, str], domain: Domain, says: Commands) -> dict[str, str]:
    given = {give.detail: give.value for give in says.of(Give) if give.detail in domain.details}
    void = {Role.DATE} if says.has(WrongWeekday) else set()
    if any(domain.details[key].role in EITHER_TIME for key in given):
        void.update(EITHER_TIME)
    kept = {key: value for key, value in details.items() if key in domain.details}
    return {key: value for key, value in kept.items() if domain.details[key].role not in void} | given
