"""One message, with the commands that it should become."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from service.database import Town
from service.dialogue.commands import Command, Signal
from service.understanding.context import Context

Span = tuple[int, int]
"""Characters of the text, from the first to one past the last."""


@dataclass(frozen=True, slots=True)
class Example:
    town: Town  # shared by many examples
    context: Context
    text: str
    commands: Sequence[Command]
    # Where known, the words that gave the values of `commands[index]`, in the order of those values. They
    # tell one "2" from another, and mark values that the town lacks, places and people's names.
    spans: Mapping[int, Sequence[Span]] = field(default_factory=dict)
    # What the source does not label, so that its presence or absence here teaches nothing: kinds of command,
    # single signals, and (domain, field or detail) pairs.
    unlabelled: frozenset[type | Signal | tuple[str, str]] = frozenset()
