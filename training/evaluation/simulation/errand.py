"""How far a simulated user has got with making, changing or cancelling one booking."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from service.booking.places import Obstacle
from service.booking.record import Action, Request
from service.database import Row
from service.dialogue.acts import Act, Move
from service.dialogue.commands import Book, Cancel, Change, Command, Give, Signal, Which
from service.schema import Domain, Kind, Shape
from service.schema.details import PEOPLE, ROOMS
from training.evaluation.simulation.intention import Intention
from training.evaluation.simulation.mentions import comparable

_ASKING_FOR_DETAILS = (Move.ASK_DETAIL, Move.ASK_CHANGE)


@dataclass(slots=True)
class Errand:
    action: Action
    domain: Domain
    details: dict[str, str]  # all that the booking is to hold
    untold: list[Give]
    row: Row | None = None
    reference: str | None = None
    altered: tuple[str, ...] = ()  # the details that a change is to
    is_done: bool = False

    def is_about(self, request: Request) -> bool:
        mine = (self.action, self.domain.key, self.row.key if self.row else None)
        is_same = (request.action, request.domain, request.row) == mine
        return is_same and self.reference in (None, request.reference)

    def wrong_details(self, request: Request) -> list[Give]:
        """Those of its own that the request has otherwise, or that stand for a time which it did not give."""
        held = {key: comparable(value) for key, value in request.details.items()}
        times = {key for key, each in self.domain.details.items() if each.kind is Kind.TIME}
        has_stray_time = bool(times & held.keys() - self.details.keys())
        return [
            self.give(key)
            for key, value in self.details.items()
            if held.get(key) != comparable(value) or (has_stray_time and key in times)
        ]

    def is_met_by(self, request: Request) -> bool:
        return self.is_about(request) and not self.wrong_details(request)

    def give(self, key: str) -> Give:
        return Give(self.domain.key, key, self.details[key])

    def alter(self, give: Give) -> None:
        self.details[give.detail] = give.value
        self.altered += (give.detail,) if self.action is Action.CHANGE else ()
        self.untold = [each for each in self.untold if each.detail != give.detail]
        self.untold.append(give)

    def make_do(self, acts: Sequence[Act]) -> None:
        """With no room for just what it wants, it takes the first alternative, or brings fewer."""
        for refusal in (act for act in acts if act.move is Move.NO_ROOM and act.domain == self.domain.key):
            if refusal.texts == (Obstacle.PARTY.name,):
                is_mine = int(self.details.get(PEOPLE.key, 0)) > (refusal.count or 0)
                others = [{PEOPLE.key: str(refusal.count)}]
            else:
                refused, others = refusal.alternatives[:1], list(acts[-1].alternatives)
                is_mine = all(self.details.get(k, v) == v for each in refused for k, v in each.items())
            for key, value in others[0].items() if is_mine and others else ():
                self.alter(Give(self.domain.key, key, value))

    def is_moot(self, acts: Sequence[Act]) -> bool:
        """Making do can bring a change back to what the booking holds already."""
        held = (act.request for act in acts if act.move is Move.ALREADY_BOOKED and act.request)
        return any(each.reference == self.reference and not self.wrong_details(each) for each in held)

    def intention(self, acts: Sequence[Act]) -> Intention:
        """What moves it on after a reply that reads nothing back."""
        question = acts[-1] if acts[-1].domain in (None, self.domain.key) else Act(Move.ASK_MORE)
        if question.move is Move.ASK_WHICH and self.action is not Action.MAKE:
            return self._intend((self._command(),), ())
        if ROOMS.key in question.details and PEOPLE.key in self.details:
            self.details.setdefault(ROOMS.key, str(ceil(int(self.details[PEOPLE.key]) / 2)))
        asked = [self.give(key) for key in question.details if key in self.details]
        if question.move in _ASKING_FOR_DETAILS and self.action is not Action.CANCEL:
            needed = asked or self.untold or [self.give(key) for key in self.altered or self.details]
            return self._intend((), needed, self.untold)
        if self.action is Action.MAKE:
            answer = [Signal.YES] if question.move is Move.ASK_BOOK else []
            # The agent will not ask for these, and could not know of them.
            unasked = [self.give(key) for key in self.details if self.domain.details[key].is_optional]
            gives = self.untold or list(map(self.give, self.details))
            return self._intend((*answer, self._command(), *unasked), (), gives)
        return self._intend((self._command(), *(self.untold or map(self.give, self.altered))), ())

    def correction(self, request: Request) -> Intention:
        return Intention(self.domain, (Signal.NO,), tuple(self.wrong_details(request)), is_correction=True)

    def said(self, commands: Sequence[Command]) -> None:
        self.untold = [each for each in self.untold if each not in commands]

    def _command(self) -> Command:
        if self.action is Action.MAKE:
            return Book(self.domain.key)
        is_venue = self.domain.shape is Shape.VENUES
        which = Which(name=self.row.name) if self.row and is_venue else Which(self.domain.key)
        return Cancel(which) if self.action is Action.CANCEL else Change(which)

    def _intend(
        self, framing: Sequence[Command], needed: Sequence[Command], optional: Sequence[Command] = ()
    ) -> Intention:
        return Intention(self.domain, tuple(framing), tuple(needed), tuple(optional))
