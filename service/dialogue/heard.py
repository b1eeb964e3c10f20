"""A message's commands, and the questions that the steps of a turn ask of them."""

from typing import TypeVar

from service.dialogue.commands import (
    ASIDES,
    DOUBTS,
    MISSES,
    Alarm,
    Ambiguous,
    Ask,
    Browse,
    Browsing,
    Cancel,
    Change,
    Command,
    Compare,
    Constrain,
    DomainCommand,
    Either,
    Near,
    Note,
    Pick,
    Show,
    Signal,
    Sort,
    Total,
    Unheld,
    Vacancies,
)
from service.schema import Role, Schema

_C = TypeVar("_C")
_OfDomain = DomainCommand | Note


def is_idle(command: Command, schema: Schema) -> bool:
    """Whether it asks what no yes could hang on: a venue's address, but not its hours or what it has."""
    field = schema[command.domain].fields.get(command.field or "") if isinstance(command, Ask) else None
    return field is not None and field.role in (Role.ADDRESS, Role.POSTCODE, Role.PHONE, Role.WEBSITE)


class Commands(tuple[Command, ...]):
    __slots__ = ()

    def has(self, *kinds: Signal | type) -> bool:
        return any(command in kinds or type(command) in kinds for command in self)

    def of(self, kind: type[_C]) -> list[_C]:
        return [command for command in self if isinstance(command, kind)]

    def about(self, domain: str) -> "Commands":
        return Commands(each for each in self if isinstance(each, _OfDomain) and each.domain == domain)

    def without(self, *unwanted: Command | type) -> "Commands":
        return Commands(each for each in self if each not in unwanted and type(each) not in unwanted)

    def plus(self, *more: Command) -> "Commands":
        return Commands((*self, *more))

    @property
    def domains(self) -> list[str]:
        return list(
            dict.fromkeys(each.domain for each in self if isinstance(each, _OfDomain) and each.domain)
        )

    @property
    def orders(self) -> list[Change | Cancel]:
        return [each for each in self if isinstance(each, Change | Cancel)]

    @property
    def searches(self) -> bool:
        """Whether they could bring another row into focus."""
        return self.has(Constrain, Either, Browse, Pick) or self.reorders

    @property
    def reorders(self) -> bool:
        return self.has(Sort) or any(not near.is_question for near in self.of(Near))

    @property
    def browsing(self) -> set[Browsing]:
        return {browse.how for browse in self.of(Browse)}

    @property
    def asks(self) -> bool:
        return (
            self.has(Ask, Compare, Show, Total, Signal.HELP, Signal.REPEAT)
            or any(near.is_question for near in self.of(Near))
            or any(unheld.is_question for unheld in self.of(Unheld))
        )

    @property
    def is_missed(self) -> bool:
        """Whether the agent can do nothing with them."""
        return self.has(*MISSES) and not self.without(*MISSES, *ASIDES, Signal.REMARK, Alarm)

    @property
    def is_unanswerable(self) -> bool:
        unheld = self.of(Unheld)
        return self.is_missed or (
            bool(unheld) and not self.domains and not any(each.answers for each in unheld)
        )

    @property
    def has_doubt(self) -> bool:
        """Whether anything in them is unread, unanswered, or at odds with going ahead."""
        return self.asks or self.has(*DOUBTS, Signal.OFF_TOPIC, Unheld, Ambiguous, Vacancies)
