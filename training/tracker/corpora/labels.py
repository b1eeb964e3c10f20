"""Collects one message's labels, in any order, and makes the example."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from service.database import Town
from service.dialogue.commands import Ask, Command, Constrain, DomainCommand, Give, Seek, Signal, Unheld
from service.understanding.context import Context
from training.tracker.example import Example, Span

Doubt = type | Signal | tuple[str, str]

EVERYTHING: frozenset[Doubt] = frozenset({*get_args(Command), *Signal} - {Signal})


class _Label(NamedTuple):
    position: int
    command: Command
    spans: Sequence[Span]
    meaning: Command


@dataclass(slots=True)
class Labels:
    town: Town
    context: Context
    text: str
    unlabelled: set[Doubt] = field(default_factory=set)
    _labels: list[_Label] = field(default_factory=list)

    def add(
        self, command: Command, *spans: Span, at: int | None = None, meaning: Command | None = None
    ) -> None:
        """`at` places a command that has no span. `meaning` is what a `Refer` comes to."""
        if command not in self.commands:
            position = spans[0][0] if spans else len(self.text) if at is None else at
            self._labels.append(_Label(position, command, spans, meaning or command))
            self._labels.sort(key=lambda label: label.position)

    def doubt(self, *doubts: Doubt) -> None:
        self.unlabelled.update(doubts)

    def seek(self, domain: str, at: int = 0) -> None:
        """Call it last: any other command with the domain raises it already."""
        if not any(isinstance(each, DomainCommand) and each.domain == domain for each in self.commands):
            self.add(Seek(domain), at=at)

    def has(self, *kinds: type) -> bool:
        return any(isinstance(command, kinds) for command in self.commands)

    @property
    def commands(self) -> list[Command]:
        return [label.command for label in self._labels]

    @property
    def meanings(self) -> list[Command]:
        return [label.meaning for label in self._labels]

    def example(self) -> Example:
        """What is present is not in doubt, unless a message may well have several."""
        commands = self.commands
        present = {command if isinstance(command, Signal) else type(command) for command in commands}
        spans = {index: label.spans for index, label in enumerate(self._labels) if label.spans}
        return Example(
            self.town,
            self.context,
            self.text,
            commands,
            spans,
            frozenset(self.unlabelled - (present - {Ask, Constrain, Give, Unheld})),
        )
