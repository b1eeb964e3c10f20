"""Which rows a message compares, and which of them wins."""

from collections.abc import Sequence

from service.database import Row
from service.dialogue.commands import Compare, Constrain, Give, Sort
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.schema import Domain, Kind, OpenAt, Order
from service.schema.calendar import DATE_KEY, minutes

FEW = 3


def compared(domain: Domain, says: Commands, state: State, situation: Situation) -> list[Row]:
    """Those named, or else those listed. A lone row is held against the last that was offered."""
    if not says.has(Compare):
        return []
    named, listed = says.of(Compare)[0].rows, state.listed
    earlier = (*(key for key in state.frame(domain.key).offered if key not in named), *named)[-2:]
    keys = named if len(named) > 1 else listed if len(listed) > 1 and not named else earlier
    rows = [row for key in keys[:FEW] if (row := situation.row(key)) and row.domain == domain.key]
    return rows if len(rows) > 1 else []


def order_of(sort: Sort, says: Commands, state: State, situation: Situation) -> Order:
    """Hours are of the day of the visit, or else of today."""
    if situation.town.schema[sort.domain].fields[sort.field].kind is not Kind.HOURS:
        return Order(sort.field, sort.is_descending)
    frame = state.frame(sort.domain)
    wishes = (*(each.constraint for each in says.of(Constrain)), *frame.constraints.values())
    days = [each.value for each in says.of(Give) if each.detail == DATE_KEY]
    days += [*(each.date for each in wishes if isinstance(each, OpenAt)), frame.details.get(DATE_KEY, "")]
    day = next((each for each in days if each), f"{situation.now:%Y-%m-%d}")
    return Order(sort.field, sort.is_descending, date=day)


def winners(rows: Sequence[Row], order: Order, situation: Situation) -> list[Row]:
    """Several if they tie, and none unless every row says."""
    levels = [each for row in rows if (each := level(row, order, situation)) is not None]
    if len(levels) < max(len(rows), 1):
        return []
    best = max(levels) if order.is_descending else min(levels)
    return [row for row, each in zip(rows, levels, strict=True) if each == best]


def level(row: Row, order: Order, situation: Situation) -> float | None:
    """What an order ranks a row by. Of hours, that is when it last closes or when it first opens."""
    field = situation.town.schema[row.domain].fields[order.field or ""]
    if order.date:
        spans = situation.town.hours(row, order.date)
        return minutes(spans[-1][1] if order.is_descending else spans[0][0]) if spans else None
    value = row.value(field)
    if not isinstance(value, str):
        return value
    return (
        minutes(value)
        if field.kind is Kind.TIME
        else field.ranks.index(value)
        if value in field.ranks
        else None
    )
