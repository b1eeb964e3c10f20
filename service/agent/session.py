"""One conversation with the agent, with no store and no HTTP."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from service.agent.agent import Agent
from service.agent.turn import Message, Outcome
from service.booking.record import Booking
from service.dialogue.commands import Command
from service.dialogue.state import State


@dataclass(slots=True)
class Session:
    agent: Agent
    model: str
    state: State = field(default_factory=State)
    bookings: dict[str, Booking] = field(default_factory=dict)

    def message(self, text: str, commands: Sequence[Command] | None = None) -> Message:
        return Message(self.state, text, self.model, self.bookings, commands=commands)

    def send(self, text: str, commands: Sequence[Command] | None = None) -> Outcome:
        """`commands` take the place of the tracker's reading."""
        return self.take(self.message(text, commands))

    def take(self, message: Message) -> Outcome:
        (outcome,) = self.agent.respond([message])
        if isinstance(outcome, Exception):
            outcome.add_note(f"in answer to {message.text!r}")
            raise outcome
        self.state = outcome.state
        self.bookings = self.bookings | {booking.reference: booking for booking in outcome.written}
        return outcome
