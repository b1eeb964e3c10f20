"""How the booking that is being filled in takes in a message, and when it is dropped."""

from msgspec.structs import replace

from service.dialogue import commands as c
from service.dialogue.acts import Move
from service.dialogue.commands import Book, Change, Give, Signal
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import Draft, Frame, State
from service.dialogue.update.frames import chosen
from service.schema import Domain, Shape
from service.schema.calendar import DATE_KEY
from service.schema.slots import details_of, overlaid


def drop_drafts(state: State, commands: Commands) -> State:
    """A half-filled booking outlasts talk of other things. One that was read back does not."""
    if commands.has(Signal.BYE) and not commands.has(Signal.YES, Book, Change, Give):
        return replace(state, drafts=())
    domain = (state.question and state.question.domain) or state.domain
    is_of_another = state.awaits_cancelling or state.choosing or commands.orders
    if domain and commands.has(Signal.NEVER_MIND, Signal.DECLINE) and not is_of_another:
        frame = state.frame(domain)
        details = {} if commands.has(Signal.NEVER_MIND) and not frame.is_booked else frame.details
        return state.without_draft(domain).with_frame(domain, details=details, is_declined=True)

    lingers = commands.asks or commands.has(Signal.YES, c.Unheld, c.Ambiguous)
    for draft in () if lingers else state.drafts:
        is_read_back = state.has_asked(Move.ASK_CONSENT, about=draft.domain) and not state.awaits_cancelling
        if (is_read_back or (draft.changes and commands.domains)) and not commands.about(draft.domain):
            state = state.without_draft(draft.domain)
    return state


def update_draft(
    domain: Domain, commands: Commands, state: State, focus: str | None, situation: Situation
) -> State:
    """`state` has taken in the message's search. `focus` is the row that was in focus before."""
    if not domain.details:
        return state
    says, frame = commands.about(domain.key), state.frame(domain.key)
    draft = _next_draft(domain, commands, state, focus)
    if draft and draft.changes:
        return state.with_draft(replace(draft, details=_given(domain, draft.details, says)))
    if draft or says.has(Give):
        is_spent = frame.is_booked and not (draft and draft.replaces)
        details = _given(domain, {} if is_spent else frame.details, says)
        frame = replace(frame, details=details, is_booked=False, is_declined=False)
    row = situation.row(draft.row or frame.focus) if draft else None
    if row and says.has(Book, Give) and not says.has(c.Browse):
        frame = chosen(domain, frame, row, situation)
    state = state.with_draft(draft) if draft else state.without_draft(domain.key)
    return state.turned_to(domain.key, frame)


def _next_draft(domain: Domain, commands: Commands, state: State, focus: str | None) -> Draft | None:
    says, draft = commands.about(domain.key), state.draft(domain.key)
    if draft and says.searches:
        draft = _after_search(draft, domain, commands, state, focus)
    if draft and not (draft.changes and says.has(Book) and not state.pending):
        return draft
    return Draft(domain.key) if _begins(domain, commands, state.frame(domain.key)) else None


def _begins(domain: Domain, commands: Commands, frame: Frame) -> bool:
    """A draft commits the user to nothing, so details for the row in focus begin one, as do all the
    details for whatever the search finds."""
    says = commands.about(domain.key)
    if frame.is_booked and not says.without(Book, c.Seek) and commands.has(c.Unheld, c.Cancel):
        return False  # about the booking that was made: "can we have a table by the window?"
    if says.has(Book) or commands.has(Signal.DECLINE):
        return says.has(Book)
    if domain.shape is Shape.SERVICE:
        return says.has(Give, c.WrongWeekday, c.Seek) and not commands.asks
    given = {give.detail for give in says.of(Give)} | set(() if frame.is_booked else frame.details)
    is_complete = bool(frame.constraints) and not says.has(c.Seek) and given >= {*domain.required}
    return says.has(Give, c.WrongWeekday) and (frame.focus is not None or is_complete)


def _after_search(
    draft: Draft, domain: Domain, commands: Commands, state: State, focus: str | None
) -> Draft | None:
    says = commands.about(domain.key)
    is_aside = (
        commands.asks and not says.has(Book, Give, c.Browse, c.Sort) and not commands.has(Change, Signal.NO)
    )
    if is_aside and domain.shape is Shape.VENUES:
        return replace(draft, row=draft.row or focus)  # "what is the address of that other place?"
    if not draft.changes or domain.shape is Shape.TIMETABLE:
        return replace(draft, row=None)
    if state.frame(domain.key).focus == draft.row and not says.has(c.Browse):
        return draft
    # A booking at another venue is a new booking, and the old one is cancelled only once that is made.
    is_moving = commands.has(Change) or (state.has_asked(Move.ASK_CHANGE) and not says.has(Book))
    return Draft(domain.key, replaces=draft.changes) if is_moving else None


def _given(domain: Domain, details: dict[str, str], says: Commands) -> dict[str, str]:
    kept = {key: value for key, value in details.items() if key != DATE_KEY or not says.has(c.WrongWeekday)}
    return details_of(domain, overlaid(domain, kept, {give.detail: give.value for give in says.of(Give)}))
