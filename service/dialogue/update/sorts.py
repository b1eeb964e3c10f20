"""What "the cheapest" and "a later one" do to a search."""

from typing import Any

from msgspec.structs import replace

from service.dialogue.acts import Move
from service.dialogue.commands import Ask, Command, Compare, Constrain, Pick, Seek, Sort, Unheld
from service.dialogue.heard import Commands
from service.dialogue.search import look_up
from service.dialogue.situation import Situation
from service.dialogue.state import Frame, State
from service.schema import Domain, Field, Kind, Order, Role
from service.schema.narrowing import beyond


def resolve_sorts(commands: Commands, state: State, situation: Situation) -> Commands:
    for sort in commands.of(Sort):
        commands = commands.without(sort).plus(
            *_resolved(sort, commands.about(sort.domain), state, situation)
        )
    return commands


def _resolved(sort: Sort, says: Commands, state: State, situation: Situation) -> list[Command]:
    """Amounts tell apart what a price range cannot. Of two rows just compared, it picks one."""
    domain = situation.town.schema[sort.domain]
    field = domain.fields[sort.field]
    if not field.is_ordered:
        return [Seek(domain.key), Unheld(domain.key, field.label, is_question=False)]
    amounts = [key for key in domain.keys(Role.PRICE) if domain.fields[key].kind is Kind.NUMBER]
    if field.role is Role.PRICE and field.ranks and amounts:
        field = domain.fields[amounts[0]]
    listed = next((act.rows for act in state.said if act.move is Move.LIST and act.domain == domain.key), ())
    ranks = [_rank(field, row.value(field)) for key in listed if (row := situation.row(key))]
    if len(ranks) == 2 and None not in ranks and ranks[0] != ranks[1] and not says.has(Compare, Constrain):
        return [
            Pick(domain.key, listed[(ranks[1] > ranks[0]) == sort.is_descending]),
            Ask(domain.key, field.key),
        ]
    return [replace(sort, field=field.key)]


def _rank(field: Field, value: Any) -> Any:
    return field.ranks.index(value) if value in field.ranks else None if field.ranks else value


def sorted_frame(domain: Domain, frame: Frame, sort: Sort, state: State, situation: Situation) -> Frame:
    """A relative one goes beyond the row in focus, or those listed. If none does, nothing changes."""
    field, focus = domain.fields[sort.field], state.frame(domain.key).focus
    rows = [
        row
        for key in ([focus] if focus else state.listed)
        if (row := situation.row(key)) and row.domain == domain.key
    ]
    values = [value for row in rows if (value := row.value(field)) is not None]
    if not sort.is_relative or not values:
        is_descending = sort.is_descending and not (sort.is_relative and field.kind is Kind.TIME)
        return replace(frame, order=Order(field.key, is_descending), focus=None)
    bound = beyond(field, values, sort.is_descending, situation.town.values(domain.key, field.key))
    further = replace(frame.constrained(field.key, bound), order=None, focus=None)
    return further if look_up(domain, further, situation).matches else frame
