"""How the state takes in what the agent has done and said. It never reads the agent's English."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from service.booking.record import Action, Booking, Request
from service.database import Town
from service.dialogue.acts import Act, Move
from service.dialogue.carryover import rides_to_move
from service.dialogue.situation import Situation
from service.dialogue.state import REMEMBERED_OFFERS, Draft, State
from service.schema import Domain, Shape
from service.schema.calendar import DATE_KEY
from service.schema.constraints import exactly
from service.schema.slots import details_of

_ABOUT_A_ROW = (Move.OFFER, Move.INFORM, Move.UNKNOWN, Move.OPEN, Move.CLOSED, Move.DISTANCE, Move.FREE_TIMES)
_OBJECTING = {Move.OUT_OF_RANGE, Move.PAST, Move.NO_SUCH_TIME, Move.CLOSED, Move.SAME_PLACE, Move.REFUSED}


def remember_requests(state: State, requests: Sequence[Request], situation: Situation) -> State:
    """The requests were agreed to: their drafts are spent, and the user is owed their outcomes."""
    references = [request.reference for request in requests if request.reference]
    awaited = (*(each for each in state.awaited if each.reference not in references), *requests)
    state = state.keeping(lambda draft: draft.changes not in references)
    state = replace(state.with_references(references), awaited=awaited)
    for request in (each for each in requests if each.action is not Action.CANCEL):
        spent = state.draft_of(request)
        state = state.without(spent) if spent else state
        domain, frame = situation.town.schema[request.domain], state.frame(request.domain)
        if state.draft(domain.key) or (
            spent and spent.frame and (frame.focus != request.row or not frame.is_booked)
        ):
            continue  # the domain's frame has gone on to something else
        constraints = frame.constraints if frame.focus in (None, request.row) else {}
        if domain.shape is Shape.VENUES and domain.name and request.name:
            constraints = constraints | {domain.name.key: exactly(request.name)}
        details = details_of(domain, request.details)
        state = state.with_frame(
            domain.key, constraints=constraints, focus=request.row, details=details, is_booked=True
        )
    return state


def remember_moves(
    state: State, requests: Sequence[Request], held: Mapping[str, Booking], situation: Situation
) -> State:
    """Once a booking has moved from where it was `held`, moving its rides is read back."""
    seen_to = {*(each.reference for each in requests), *(each.changes for each in state.all_drafts)}
    for key in (each.reference or "" for each in requests if each.action is Action.CHANGE):
        for draft in rides_to_move(held[key], situation.bookings[key], state, situation):
            if draft.changes not in seen_to:
                state = state.parking(draft.domain).with_draft(draft)
                seen_to.add(draft.changes)
    return state


def remember(state: State, acts: Sequence[Act], town: Town) -> State:
    """`acts` are a reply's: the agent's own, or a recorded one's."""
    asked, state = state.question, replace(state, said=tuple(acts))
    is_again = asked and state.question and asked.is_like(state.question)
    state = replace(state, repeats=state.repeats + 1 if is_again else 0)
    for act in (each for each in acts if each.move is Move.PASSED_ON):
        state = replace(state, awaits_contact=not act.texts)
    keys = [key for key in dict.fromkeys(act.domain for act in acts) if key in town.schema and key]
    if len(keys) == 1 and any(act.move is Move.DONE for act in acts):
        state = state.turned_to(keys[0], state.frame(keys[0]))  # "it" is now what was booked
    for key in keys:
        about = [act for act in acts if act.domain == key and not act.is_aside]
        state = _take_draft(_take_rows(state, key, about), town.schema[key], about) if about else state
    return state


def _take_rows(state: State, domain: str, acts: Sequence[Act]) -> State:
    """One row that is spoken of comes into focus; several are a choice."""
    frame = state.frame(domain)
    listed = next((act.rows for act in acts if act.move is Move.LIST), ())
    spoken_of = [act.rows[0] for act in acts if act.move in _ABOUT_A_ROW and act.rows]
    keys = listed or tuple(spoken_of[:1])
    if not keys:
        shared = {key for act in acts if act.move is Move.SHARED for key in act.fields}
        questions = tuple(key for key in frame.questions if key not in shared)
        return state.with_frame(domain, questions=questions) if shared else state
    focus = keys[0] if not listed else frame.focus if frame.focus in listed else None
    offered = (*(key for key in frame.offered if key not in keys), *keys)[-REMEMBERED_OFFERS:]
    # Talk of one of a list leaves "the third one" its meaning.
    state = replace(state, listed=state.listed if not listed and keys[0] in state.listed else keys)
    questions = frame.questions if acts[-1].move is Move.ASK_FIELD else ()  # there is a row still to come
    return state.with_frame(domain, focus=focus, offered=offered, questions=questions)


def _take_draft(state: State, domain: Domain, acts: Sequence[Act]) -> State:
    """A refusal opens the draft again. A detail that was objected to is no longer held."""
    moves, last = {act.move for act in acts}, acts[-1]
    if Move.ALREADY_BOOKED in moves and last.move is not Move.ASK_DETAIL:
        return state.without_draft(domain.key).with_frame(domain.key, is_booked=True)
    if Move.NOT_BOOKABLE in moves or (Move.PAST in moves and domain.dates and Move.ASK_FIELD not in moves):
        return state.without_draft(domain.key)
    for act in acts:
        other = state.draft(domain.key)
        if act.move is Move.REFUSED and domain.details and (not other or other.is_queued):
            state = _reopened(state.parking(domain.key), domain, act.request)
    draft = state.draft(domain.key)
    if draft and (listing := next((act for act in acts if act.move is Move.FREE_TIMES), None)):
        return _on_day(state, draft, listing.alternatives[0][DATE_KEY])
    if not draft or not moves & _OBJECTING:
        return state
    void = {*last.details, *(key for alternative in last.alternatives for key in alternative)}
    held = draft.details if draft.changes else state.frame(domain.key).details
    kept = {key: value for key, value in held.items() if key not in void}
    if draft.changes:
        return state.with_draft(replace(draft, details=kept))
    return state.with_frame(domain.key, details=kept)


def _on_day(state: State, draft: Draft, day: str) -> State:
    """A time that the user picks is on the day whose times were listed."""
    if draft.changes:
        return state.with_draft(replace(draft, details=draft.details | {DATE_KEY: day}))
    return state.with_frame(draft.domain, details=state.frame(draft.domain).details | {DATE_KEY: day})


def _reopened(state: State, domain: Domain, request: Request | None) -> State:
    """A recorded refusal has no request, and is of whatever the frame holds."""
    if request is None:
        return state.with_frame(domain.key, is_booked=False).with_draft(Draft(domain.key))
    details, row = details_of(domain, request.details), request.row if domain.shape is Shape.VENUES else None
    if request.action is Action.MAKE:
        state = state.with_frame(domain.key, details=details, is_booked=False)
        return state.with_draft(Draft(domain.key, row, request.replaces))
    if request.action is Action.CHANGE:
        return state.with_draft(Draft(domain.key, row, changes=request.reference, details=details))
    return state
