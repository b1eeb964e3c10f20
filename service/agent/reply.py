"""All that a client is told of a turn."""

from collections.abc import Iterator

from service.agent.suggestions import suggest
from service.agent.turn import Reply
from service.booking.record import Booking
from service.database import Row
from service.dialogue.acts import Move
from service.dialogue.commands import Unheld
from service.dialogue.room import with_room
from service.dialogue.search import look_up
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.dialogue.update import Update
from service.schema import Shape
from service.wording import Wording

_OUTCOMES = (Move.DONE, Move.REQUESTED, Move.REFUSED)


def reply(update: Update, state: State, wording: Wording, situation: Situation) -> Reply:
    """`state` has taken in the reply, and `situation` the turn's bookings."""
    acts = wording.acts
    domain = next((act.domain for act in reversed(acts) if act.domain), None)
    return Reply(
        text=wording.text,
        template=wording.template,
        source="fallback" if wording.is_fallback else "model",
        acts=acts,
        domain=domain,
        matches=_matches(domain, state, situation),
        rows=tuple(_rows(wording, situation)),
        bookings=_bookings(wording, situation),
        understood=not update.commands.is_missed,
        ignored=tuple(_ignored(update, wording)),
        pending=next(iter(state.pending), None),
        suggestions=suggest(state, situation),
        handover=any(act.move in (Move.HANDOVER, Move.PASSED_ON) for act in acts),
    )


def _ignored(update: Update, wording: Wording) -> Iterator[str]:
    """A wish that only the FAQ speaks to has had no bearing on the search."""
    told = {text for act in wording.acts if act.move in (Move.QUOTE, Move.FITS) for text in act.texts}
    for wish in (each for each in update.commands.of(Unheld) if not each.is_question):
        if any(each.answer in told for each in wish.answers) and told.isdisjoint(e.words for e in wish.fits):
            yield wish.words
    for act in wording.acts:
        yield from act.texts if act.move in (Move.CANNOT_CHECK, Move.CANNOT_ANSWER) else ()


def _matches(key: str | None, state: State, situation: Situation) -> int | None:
    domain = situation.town.schema.get(key or "")
    if domain is None or domain.shape is Shape.SERVICE:
        return None
    frame = state.frame(domain.key)
    return len(with_room(look_up(domain, frame, situation), domain, frame, situation, frame.focus).matches)


def _rows(wording: Wording, situation: Situation) -> list[Row]:
    acts = [act for act in wording.acts if act.move is not Move.SHARED]
    keys = dict.fromkeys(key for act in acts for key in (*act.rows, act.request.row if act.request else None))
    return [row for key in keys if (row := situation.row(key))]


def _bookings(wording: Wording, situation: Situation) -> tuple[Booking, ...]:
    references = [act.request.reference for act in wording.acts if act.request and act.move in _OUTCOMES]
    return tuple(situation.bookings[reference] for reference in references if reference)
