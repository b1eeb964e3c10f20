"""Looks up the rows that meet a domain's frame."""

from collections.abc import Mapping
from dataclasses import dataclass

from service.database import Matches, Row
from service.dialogue.situation import Situation
from service.dialogue.slots import ENDS
from service.dialogue.state import Frame
from service.schema import Anything, Between, Constraint, Domain, OneOf, Order, Role, Shape
from service.schema.constraints import only_value


@dataclass(frozen=True, slots=True)
class Search:
    domain: Domain
    wanted: dict[str, Constraint]
    order: Order | None  # as the user asked for it
    matches: Matches
    focus: Row | None  # if it is among the matches
    has_gaps: bool  # some rows do not say whether they are as wanted

    @property
    def missing_route(self) -> tuple[str, ...]:
        """What must be known of a journey before one is any better than another."""
        if self.domain.shape is not Shape.TIMETABLE:
            return ()
        fields = [field for role in (*ENDS, Role.DATE) if (field := self.domain.field_for(role))]
        return tuple(field.key for field in fields if not _is_settled(field.role, self.wanted.get(field.key)))

    @property
    def is_by_name(self) -> bool:
        return self.domain.name is not None and isinstance(self.wanted.get(self.domain.name.key), OneOf)

    def value(self, role: Role) -> str | None:
        field = self.domain.field_for(role)
        value = only_value(self.wanted.get(field.key)) if field else None
        return None if value is None else str(value)


def look_up(domain: Domain, frame: Frame, situation: Situation) -> Search:
    town = situation.town
    wanted: dict[str, Constraint] = {
        key: constraint
        for key, constraint in frame.constraints.items()
        if key in domain.fields and domain.fields[key].is_searchable and not isinstance(constraint, Anything)
    }
    order = frame.order if frame.order and (frame.order.near or frame.order.field in domain.fields) else None
    if domain.shape is Shape.TIMETABLE:
        wanted |= _not_yet_gone(domain, wanted, situation)
        matches = town.find(domain.key, wanted, order or _closest_first(domain, wanted))
    else:
        matches = town.find(domain.key, wanted, order)
    focus = situation.row(frame.focus)
    has_gaps = any(town.has_gaps(domain.key, key) for key in wanted)
    return Search(domain, wanted, order, matches, focus if focus and focus in matches else None, has_gaps)


def _is_settled(role: Role, constraint: Constraint | None) -> bool:
    return only_value(constraint) is not None if role is Role.DATE else isinstance(constraint, OneOf)


def _not_yet_gone(
    domain: Domain, wanted: Mapping[str, Constraint], situation: Situation
) -> dict[str, Between]:
    day, departs = domain.field_for(Role.DATE), domain.field_for(Role.DEPARTS)
    if not day or not departs or only_value(wanted.get(day.key)) != situation.now.date().isoformat():
        return {}
    bounds, now = wanted.get(departs.key, Between()), f"{situation.now:%H:%M}"
    if not isinstance(bounds, Between):
        return {}
    return {departs.key: Between(max(str(bounds.low or ""), now), bounds.high)}


def _closest_first(domain: Domain, wanted: Mapping[str, Constraint]) -> Order | None:
    """The first journey after an earliest time, or the last before a latest one."""
    for role in (Role.DEPARTS, Role.ARRIVES):
        field = domain.field_for(role)
        if field and isinstance(bounds := wanted.get(field.key), Between):
            return Order(field.key, is_descending=bounds.low is None)
    return None
