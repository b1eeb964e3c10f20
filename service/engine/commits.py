"""From what the store holds to the agent's message, and from its outcome to a commit and an answer."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec

from service.agent.agent import Agent
from service.agent.turn import Message, Outcome
from service.booking.diary import Diary
from service.booking.webhook import CALL_SECONDS
from service.contract import schemas, views
from service.contract.cards import row_of_card
from service.database import Town
from service.dialogue.commands import Book, Command, Pick
from service.engine.incidents import incidents_of
from service.engine.ledger import filed, linked
from service.engine.notifications import events
from service.engine.restart import obeying_restart
from service.settings import Settings
from service.store.format_1 import with_dates, with_row
from service.store.records import Commit, Entry, Exchange, Lookup, Receipt, Snapshot

OPEN_SECONDS = CALL_SECONDS + 3  # for the call, and then to store its answer and the new reply


@dataclass(frozen=True, slots=True, eq=False)
class Arrival:
    lookup: Lookup
    request: schemas.TurnRequest
    model: str
    time: float = field(default_factory=time.perf_counter)

    @property
    def digest(self) -> bytes:
        """Of the request's meaning, so that a retry may space or order its JSON differently."""
        request = self.request
        pressed = [request.button.card, request.button.action] if request.button else []
        return hashlib.sha256(msgspec.json.encode([request.text, request.model, *pressed])).digest()

    def message(self, base: Snapshot, agent: Agent, settings: Settings) -> Message:
        """A caller who has guessed too often learns nothing of a reference, right or wrong."""
        brought = [each for each in self.request.references if each in base.entries]
        upcoming = [*base.upcoming, *(each for each in brought if base.entries[each].is_upcoming)]
        may_quote, state = base.guesses < settings.max_guesses, base.state.with_references(upcoming)
        bookings = {
            reference: with_row(entry.booking, agent.town)
            for reference, entry in base.entries.items()
            if may_quote or reference in state.references
        }
        pressed = _pressed(self.request.button, agent.town)
        return obeying_restart(
            Message(
                with_dates(state, agent.town, agent.now().date()),
                self.request.text,
                self.model,
                bookings,
                may_quote,
                pressed,
                is_owner_notified=agent.audience.includes(self.lookup.session.owner),
                diary=Diary(read=frozenset()),
                allowance=settings.visitor_bookings - len(base.upcoming)
                if self.lookup.session.visitor
                else None,
            )
        )


def _pressed(button: schemas.Button | None, town: Town) -> list[Command] | None:
    """None if the venue has left the town, and then the message is read as any other."""
    if not (button and (row := row_of_card(town, button.card))):
        return None
    return [Pick(row.domain, row.key), *([Book(row.domain)] if button.action == "book" else [])]


@dataclass(frozen=True, slots=True)
class PreparedTurn:
    """A turn that has its reply. If the operator has yet to answer it, it is open until a set time."""

    arrival: Arrival
    agent: Agent
    message: Message
    outcome: Outcome
    entries: Mapping[str, Entry]  # all that it read or wrote, as it leaves them
    commit: Commit
    body: bytes  # a `schemas.Turn` as JSON
    open_until: float

    @classmethod
    def of(
        cls, arrival: Arrival, agent: Agent, base: Snapshot, message: Message, outcome: Outcome
    ) -> "PreparedTurn":
        session = arrival.lookup.session
        writes = {
            reference: linked(entry, session)
            for reference in outcome.state.references
            if (entry := base.entries.get(reference)) and session.path not in entry.sessions
        }
        for booking in outcome.written:
            entry = base.entries.get(booking.reference) or Entry(booking, session.owner, session.visitor)
            writes[booking.reference] = linked(filed(entry, booking, agent), session)
        entries = {**base.entries, **writes}
        is_open = any(booking.unsettled for booking in outcome.written)
        open_until = time.time() + OPEN_SECONDS if is_open else 0.0

        body, exchange, receipt = _answer(arrival, agent, outcome, entries, open_until)
        written, guesses = tuple(writes.values()), _wrong_guesses(message, outcome)
        incidents = incidents_of(outcome.reply, session, exchange)
        # Another replica may be booking for the same visitor.
        made = sum(not entry.base for entry in written)
        most = (
            len(base.upcoming) + max(message.allowance - made, 0)
            if made and message.allowance is not None
            else None
        )
        commit = Commit(
            arrival.lookup,
            base.revision,
            outcome.state,
            exchange,
            receipt,
            written,
            guesses,
            incidents,
            max_upcoming=most,
            notifications=events.of_turn(outcome, session),
        )
        return cls(arrival, agent, message, outcome, entries, commit, body, open_until)

    @property
    def written(self) -> list[Entry]:
        return [self.entries[booking.reference] for booking in self.outcome.written]

    def concluded(self, answered: list[Entry]) -> tuple[Commit, bytes]:
        """What replaces the turn and its answer, now that the operator has had its say."""
        outcome = self.outcome
        if answered != self.written:
            outcome = self.agent.conclude(self.message, outcome, [entry.booking for entry in answered])
        entries = {**self.entries, **{entry.booking.reference: entry for entry in answered}}
        body, exchange, receipt = _answer(self.arrival, self.agent, outcome, entries, open_until=0.0)
        return Commit(
            self.arrival.lookup, self.commit.exchange.revision, outcome.state, exchange, receipt
        ), body


def _answer(
    arrival: Arrival, agent: Agent, outcome: Outcome, entries: Mapping[str, Entry], open_until: float
) -> tuple[bytes, Exchange, Receipt | None]:
    lookup = arrival.lookup
    turn = views.turn(lookup.session.name, arrival.model, outcome, entries, agent.town)
    body = turn.model_dump_json().encode()
    receipt = Receipt(arrival.digest, body, open_until) if lookup.idempotency_key else None
    return body, Exchange(turn.turn, arrival.request.text, turn.text), receipt


def _wrong_guesses(message: Message, outcome: Outcome) -> int:
    """Only words that were read as references: a venue may have a name such as "Studio54"."""
    sought = {selection.order.which.reference for selection in outcome.update.selections}
    return len(sought - {None, *message.bookings}) if message.may_quote else 0
