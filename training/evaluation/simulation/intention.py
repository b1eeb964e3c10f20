"""What a simulated user means to say, in the agent's own commands, and how it comes out."""

from dataclasses import dataclass

from service.dialogue.commands import Command
from service.schema import Domain


@dataclass(frozen=True, slots=True)
class Intention:
    domain: Domain
    framing: tuple[Command, ...] = ()  # all are said: a yes or a no, the domain, the order to book
    needed: tuple[Command, ...] = ()  # one at least is said
    optional: tuple[Command, ...] = ()  # may be said too: the order to book and its details
    first: tuple[Command, ...] = ()  # all are said before any question or booking
    is_correction: bool = False


@dataclass(frozen=True, slots=True)
class Spoken:
    text: str
    commands: tuple[Command, ...]
