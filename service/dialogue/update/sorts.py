"""What "the cheapest" and "a later one" do to a search."""

from msgspec.structs import replace

from service.dialogue.acts import Move
from service.dialogue.commands import Ask, Command, Compare, Constrain, Pick, Seek, Sort, Unheld
from service.dialogue.comparison import FEW, compared, order_of, winners
from service.dialogue.heard import Commands
from service.dialogue.search import look_up, on_each_day
from service.dialogue.situation import Situation
from service.dialogue.state import Frame, State
from service.schema import Domain, Kind, OneOf, Role
from service.schema.constraints import exactly
from service.schema.narrowing import beyond
from service.schema.prices import main_price
from service.schema.slots import ENDS


def resolve_sorts(commands: Commands, state: State, situation: Situation) -> Commands:
    for key in commands.domains:
        commands = commands.plus(*_routes(situation.town.schema[key], commands.about(key), state, situation))
    for sort in commands.of(Sort):
        commands = commands.without(sort).plus(
            *_resolved(sort, commands.about(sort.domain), state, situation)
        )
    return commands


def _routes(domain: Domain, says: Commands, state: State, situation: Situation) -> list[Compare]:
    """ "Is it quicker to Kings Cross or to Liverpool Street?" holds a journey to each against the other."""
    wanted = state.frame(domain.key).constraints | {
        each.field: each.constraint for each in says.of(Constrain)
    }
    for key in domain.keys(*ENDS) if says.has(Sort, Ask) and not says.has(Compare, Pick) else ():
        if isinstance(stops := wanted.get(key), OneOf) and stops.values[1:]:
            found = (
                look_up(domain, Frame(wanted | {key: exactly(e)}), situation) for e in stops.values[:FEW]
            )
            return [Compare(domain.key, tuple(row.key for each in found for row in each.matches[:1]))]
    return []


def _resolved(sort: Sort, says: Commands, state: State, situation: Situation) -> list[Command]:
    """Amounts tell apart what a price range cannot. Of rows that are compared, it picks the winner."""
    domain = situation.town.schema[sort.domain]
    field = domain.fields[sort.field]
    is_one_of_several = len({domain.fields[each.field].role for each in says.of(Sort)}) > 1
    if not field.is_ordered and field is not domain.hours:
        return [Seek(domain.key), Unheld(domain.key, field.label, is_question=False)]
    if field.role is Role.PRICE and field.ranks:
        field = main_price(domain) or field
    sort = replace(sort, field=field.key)
    listed = next((act.rows for act in state.said if act.move is Move.LIST and act.domain == domain.key), ())
    if len(listed) == 2 and not (sort.than or says.has(Compare, Constrain)):
        return [
            Compare(domain.key, listed),
            *_resolved(sort, says.plus(Compare(domain.key, listed)), state, situation),
        ]
    best = winners(
        compared(domain, says, state, situation), order_of(sort, says, state, situation), situation
    )
    return [sort, *([Pick(domain.key, best[0].key)] if len(best) == 1 and not is_one_of_several else [])]


def on_best_day(domain: Domain, frame: Frame, situation: Situation) -> Frame:
    """ "Friday or Saturday, whichever is cheaper" settles the day. Of two that tie, it takes the first."""
    if not (frame.order and frame.order.field in domain.fields):
        return frame
    days = on_each_day(domain, frame, situation)
    best = winners([search.matches[0] for _, search in days], frame.order, situation)
    return next((each for each, search in days if search.matches[0] in best), frame)


def sorted_frame(
    domain: Domain, frame: Frame, sort: Sort, says: Commands, state: State, situation: Situation
) -> Frame:
    """A relative one goes beyond the row that it names, or the one in focus, or those listed."""
    field, focus = domain.fields[sort.field], sort.than or state.frame(domain.key).focus
    rows = [
        row
        for key in ([focus] if focus else state.listed)
        if (row := situation.row(key)) and row.domain == domain.key
    ]
    order, nearness = (
        order_of(sort, says, state, situation),
        frame.order if frame.order and frame.order.near else None,
    )
    values = [value for row in rows if (value := row.value(field)) is not None]
    if not (sort.is_relative or sort.than) or not values or field is domain.hours:
        if nearness and any(domain.fields[each.field].role is field.role for each in says.of(Constrain)):
            return replace(frame, focus=None)  # "a cheap one" is still to be near
        is_descending = sort.is_descending and not (sort.is_relative and field.kind is Kind.TIME)
        return replace(frame, order=replace(order, is_descending=is_descending), focus=None)
    bound = beyond(field, values, sort.is_descending, situation.town.values(domain.key, field.key))
    further = frame.constrained(field.key, bound)
    implied = further.implied if domain.timing or field.ranks else (*further.implied, field.key)
    further = replace(further, order=nearness, implied=implied, focus=None)
    if look_up(domain, further, situation).matches:
        return further
    return replace(frame, focus=sort.than) if sort.than else frame
