"""The core's values as clients see them."""

from collections.abc import Mapping
from datetime import UTC, datetime

from service.agent.suggestions import suggest
from service.agent.summary import listed_constraints, plain_state, with_weekday
from service.agent.turn import Outcome
from service.booking.record import Request
from service.contract import schemas
from service.contract.cards import cards, labels
from service.database import Town
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.schema import Schema
from service.store.records import Entry, Transcript


def turn(name: str, model: str, outcome: Outcome, entries: Mapping[str, Entry], town: Town) -> schemas.Turn:
    reply, state, schema = outcome.reply, outcome.state, town.schema
    # A late outcome may be told as a mere status, if something else has befallen the booking.
    late = [each for each in outcome.update.before.awaited if each not in state.awaited]
    references = [each.reference for each in (*reply.bookings, *outcome.written)]
    references += [each.reference for each in late if each.reference and each.reference in entries]
    bookings = [booking(entries[reference]) for reference in dict.fromkeys(references)]
    stated = [act.request.reference for act in reply.acts if act.request and act.status]
    pending = list(map(_request, state.pending))
    return schemas.Turn(
        session=name,
        turn=state.turn,
        model=model,
        source=reply.source,
        text=reply.text,
        template=reply.template,
        domain=reply.domain,
        state=plain_state(state, schema),
        constraints=listed_constraints(state, schema),
        matches=reply.matches,
        entities=list(reply.entities),
        cards=cards(town, reply.rows, state.listed),
        booking=next(iter(bookings), None),
        bookings=bookings,
        stated=[booking(entries[each]) for each in dict.fromkeys(stated) if each and each not in references],
        pending=next(iter(pending), None),
        pending_actions=pending,
        understood=reply.understood,
        ignored=list(reply.ignored),
        suggestions=list(reply.suggestions),
        handover=reply.handover,
    )


def session(name: str, transcript: Transcript, schema: Schema) -> schemas.Session:
    state = transcript.state
    return schemas.Session(
        session=name,
        turns=[schemas.Exchange.model_validate(exchange) for exchange in transcript.exchanges],
        state=plain_state(state, schema),
        constraints=listed_constraints(state, schema),
        pending=next(map(_request, state.pending), None),
        pending_actions=list(map(_request, state.pending)),
        bookings=[booking(entry) for entry in transcript.entries],
    )


def database(town: Town, now: datetime) -> schemas.Database:
    return schemas.Database(
        name=town.name,
        sample=town.is_sample,
        demonstration=town.is_demonstration,
        domains=list(town.schema),
        locale=town.locale,
        contact=town.contact,
        labels={key: labels(domain) for key, domain in town.schema.items()},
        suggestions=suggest(State(), Situation(town, now)),
    )


def booking(entry: Entry) -> schemas.Booking:
    held, since = entry.booking, entry.unsettled_since
    requests = [_request(each) for each in held.unsettled]
    return schemas.Booking(
        reference=held.reference,
        domain=held.domain,
        name=held.name,
        details=with_weekday(held.details),
        status=held.status,
        unsettled=schemas.Unsettled(since=datetime.fromtimestamp(int(since), UTC), requests=requests)
        if since
        else None,
        refused=_request(held.refusal.request) if held.refusal else None,
    )


def requested(request: Request) -> schemas.Booking:
    """The booking as a request would have it."""
    return schemas.Booking(
        reference=request.reference or "",
        domain=request.domain,
        name=request.name,
        details=with_weekday(request.details),
        status="requested",
    )


def _request(request: Request) -> schemas.Request:
    return schemas.Request(
        action=request.action,
        domain=request.domain,
        name=request.name,
        details=with_weekday(request.details),
        reference=request.reference,
    )
