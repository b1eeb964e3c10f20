"""One domain's share of a turn."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from service.booking.clock import later
from service.database import Row
from service.dialogue.acts import Act, Move
from service.dialogue.commands import Give
from service.dialogue.heard import Commands
from service.dialogue.room import with_room
from service.dialogue.search import Search, is_over, look_up
from service.dialogue.situation import Situation
from service.dialogue.state import Frame
from service.dialogue.update import Update
from service.schema import Domain, OneOf, Role, Shape
from service.schema.constraints import only_value
from service.schema.slots import ENDS, TIMES

_GRACE = timedelta(minutes=10)


@dataclass(frozen=True)
class DomainTurn:
    key: str
    update: Update
    situation: Situation
    is_one_of_several: bool = False  # the message is about another domain too, so each must be brief

    @property
    def domain(self) -> Domain:
        return self.situation.town.schema[self.key]

    @property
    def is_journey(self) -> bool:
        return self.domain.shape is Shape.TIMETABLE

    @property
    def frame(self) -> Frame:
        return self.update.state.frame(self.key)

    @property
    def frame_before(self) -> Frame:
        return self.update.before.frame(self.key)

    @cached_property
    def says(self) -> Commands:
        return self.update.commands.about(self.key)

    @property
    def given(self) -> list[str]:
        return [give.detail for give in self.says.of(Give)]

    @property
    def earliest(self) -> datetime:
        """That can be booked. A ride for "now" is still so a few minutes later, when the user says yes."""
        is_timed_now = any(self.domain.details[key].role in (Role.DATE, *TIMES) for key in self.given)
        has_grace, now = self.domain.shape is Shape.SERVICE and not is_timed_now, self.situation.now
        return later(now, -_GRACE, self.situation.town.timezone) if has_grace else now

    @cached_property
    def search(self) -> Search:
        search = look_up(self.domain, self.frame, self.situation)
        is_only = self.update.state.draft(self.key) and len(search.matches) == 1
        kept = search.matches[0].key if is_only else self.frame_before.focus
        return with_room(search, self.domain, self.frame, self.situation, kept)

    @property
    def missing_route(self) -> tuple[str, ...]:
        """What must be known of a journey before one is any better than another."""
        ends = [key for key in self.domain.keys(*ENDS) if not isinstance(self.search.wanted.get(key), OneOf)]
        days = [] if self.wanted(Role.DATE) else self.domain.keys(Role.DATE)
        is_named = self.search.is_by_name and len(self.search.matches) == 1
        return (*(() if is_named else ends), *days) if self.is_journey else ()

    def is_bookable(self, row: Row) -> bool:
        return (
            bool(self.domain.details)
            and row.is_bookable
            and not is_over(row, self.domain, self.situation.now)
        )

    def wanted(self, role: Role) -> str | None:
        values = (only_value(self.search.wanted.get(key)) for key in self.domain.keys(role))
        return next((str(value) for value in values if value), None)

    def act(self, move: Move, *rows: Row, **parts: Any) -> Act:
        return Act(move, self.key, tuple(row.key for row in rows), **parts)
