"""How the state takes in what the agent has done and said. It never reads the agent's English."""

from collections.abc import Sequence

from msgspec.structs import replace

from service.booking.record import Action, Request
from service.database import Town
from service.dialogue.acts import Act, Move
from service.dialogue.objections import OBJECTING
from service.dialogue.situation import Situation
from service.dialogue.state import REMEMBERED_OFFERS, Draft, State
from service.schema import Shape
from service.schema.constraints import exactly

_ABOUT_A_ROW = (Move.OFFER, Move.INFORM, Move.UNKNOWN, Move.OPEN, Move.CLOSED, Move.DISTANCE, Move.READ_BACK)


def remember_requests(state: State, requests: Sequence[Request], situation: Situation) -> State:
    """The requests were agreed to: their drafts are spent, and the user is owed their outcomes."""
    references = [request.reference for request in requests if request.reference]
    awaited = (*(each for each in state.awaited if each.reference not in references), *requests)
    state = replace(state.with_references(references), awaited=awaited)
    for request in requests:
        domain, draft = situation.town.schema.get(request.domain), state.draft(request.domain)
        if request.action is Action.CANCEL or domain is None:
            state = (
                state.without_draft(request.domain) if draft and draft.changes == request.reference else state
            )
            continue
        frame = state.frame(domain.key)
        details = {key: value for key, value in request.details.items() if key in domain.details}
        is_venue = domain.shape is Shape.VENUES and domain.name and request.name
        named = {domain.name.key: exactly(request.name)} if is_venue and domain.name and request.name else {}
        constraints = (frame.constraints if frame.focus in (None, request.row) else {}) | named
        frame = replace(frame, constraints=constraints, focus=request.row, details=details, is_booked=True)
        state = replace(state.without_draft(domain.key), frames=state.frames | {domain.key: frame})
    return state


def remember(state: State, acts: Sequence[Act], town: Town) -> State:
    """`acts` are a reply's: the agent's own, or a recorded one's."""
    question = acts[-1] if acts and acts[-1].move.is_question else None
    is_again = question and state.question and question.is_like(state.question)
    state = replace(state, said=tuple(acts), repeats=state.repeats + 1 if is_again else 0)
    for domain in dict.fromkeys(act.domain for act in acts if act.domain in town.schema):
        about = [act for act in acts if act.domain == domain]
        state = _take_rows(state, about, town)
        state = _take_draft(state, about, town)
    return state


def _take_rows(state: State, acts: Sequence[Act], town: Town) -> State:
    """One row that is spoken of comes into focus; several are a choice."""
    domain = acts[0].domain or ""
    frame = state.frame(domain)
    listed = next((act.rows for act in acts if act.move is Move.LIST), ())
    single = [key for act in acts if act.move in _ABOUT_A_ROW and (key := _row_of(act))]
    is_answered = listed or single or any(act.move is Move.SHARED for act in acts)
    if not is_answered:
        return state
    keys = listed or tuple(single[:1])
    focus = frame.focus if not keys or frame.focus in listed else None if listed else keys[0]
    offered = (*(key for key in frame.offered if key not in keys), *keys)[-REMEMBERED_OFFERS:]
    answered = {key for act in acts for key in act.fields}
    questions = () if keys else tuple(key for key in frame.questions if key not in answered)
    frames = state.frames | {domain: replace(frame, focus=focus, offered=offered, questions=questions)}
    # Talk of one of a list leaves "the third one" its meaning.
    return replace(
        state, frames=frames, listed=state.listed if not listed and set(keys) <= set(state.listed) else keys
    )


def _row_of(act: Act) -> str | None:
    if act.request:
        return act.request.row if act.request.action is not Action.CANCEL else None
    return act.rows[0] if act.rows else None


def _take_draft(state: State, acts: Sequence[Act], town: Town) -> State:
    """A refusal opens the draft again. A detail that was objected to is no longer held."""
    domain, moves = acts[0].domain or "", {act.move for act in acts}
    for act in acts:
        if act.move is Move.REFUSED and town.schema[domain].details and not state.draft(domain):
            state = _reopened(state, domain, act.request, town)
    question = acts[-1]
    if Move.ALREADY_BOOKED in moves and question.move is not Move.ASK_DETAIL:
        frame = replace(state.frame(domain), is_booked=True)
        return replace(state.without_draft(domain), frames=state.frames | {domain: frame})
    void = {*question.details, *(key for alternative in question.alternatives for key in alternative)}
    draft = state.draft(domain)
    if not draft or not moves & OBJECTING or not question.move.is_question:
        return state
    if draft.changes:
        return state.with_draft(
            replace(draft, details={k: v for k, v in draft.details.items() if k not in void})
        )
    details = {key: value for key, value in state.frame(domain).details.items() if key not in void}
    return state.with_frame(domain, details=details)


def _reopened(state: State, domain: str, request: Request | None, town: Town) -> State:
    """A recorded refusal has no request, and is of whatever the frame holds."""
    if request is None:
        return state.with_frame(domain, is_booked=False).with_draft(Draft(domain))
    schema = town.schema[domain]
    details = {key: value for key, value in request.details.items() if key in schema.details}
    row = request.row if schema.shape is Shape.VENUES else None
    if request.action is Action.MAKE:
        state = state.with_frame(domain, details=details, is_booked=False)
        return state.with_draft(Draft(domain, row, request.replaces))
    if request.action is Action.CHANGE:
        return state.with_frame(domain).with_draft(
            Draft(domain, row, changes=request.reference, details=details)
        )
    return state
