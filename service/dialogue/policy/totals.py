"""What a reply owes to "how much is that in all?"."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from service.booking.record import Action, Request
from service.database import Row
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.commands import Book, Give, Shift, Total
from service.dialogue.comparison import compared
from service.dialogue.costs import Cost, cost_of
from service.dialogue.outing import by_role, party_of
from service.dialogue.policy.agenda import Agenda
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.hindrances import crowding
from service.dialogue.policy.lists import rows_to_list
from service.dialogue.policy.searches import subject
from service.dialogue.situation import Situation
from service.dialogue.update import Update
from service.schema import Role, Shape
from service.schema.prices import basis_of, main_price
from service.schema.slots import slot


class _Item(NamedTuple):
    """A part of the trip."""

    request: Request
    cost: Cost | None
    party: str


def plan_totals(update: Update, agenda: Agenda, situation: Situation) -> Iterator[Plan]:
    """Of the whole trip, which shows each part's share, unless a request supposes or names something else."""
    asking = [(part, total) for part in update.parts for total in part.commands.of(Total)[:1]]
    held = list(_held(update, agenda, situation)) if asking else []
    is_summed = False
    for part, total in asking:
        key = total.domain or next(iter(part.heard.domains), None) or part.state.domain or ""
        turn = DomainTurn(key, part, situation) if key in situation.town.schema else None
        rows = (_rows_meant(turn) or _rows_listed(turn)) if turn else []
        trip = [*held, *_chosen(held, update, situation)]
        is_row_alone = rows and not any(each.cost for each in trip if each.request.row != rows[0].key)
        is_unheld = all(each.request.domain != key for each in held)
        if turn and rows and (_is_supposing(total, rows, held, turn) or (is_row_alone and is_unheld)):
            yield from (plan for row in rows for plan in _of_row(row, total, turn))
            yield from (Plan.telling(act) for act in _crowding(_unbooked(rows[0], turn)))
        elif trip and not is_summed:
            is_summed = True
            own = [each for each in trip if total.domain in (None, each.request.domain)]
            has_others = part.heard.has(Total) and any(each.cost for each in trip if each not in own)
            yield from _of_trip(trip if has_others or not own else own)
        elif not (trip or (turn and turn.says)):
            yield Plan.telling(Act(Move.NO_TOTAL))


def priced(plans: Sequence[Plan], situation: Situation) -> list[Plan]:
    """A read-back says what it comes to, where that is sure and the reply has not just said it."""
    told = {cost for plan in plans for act in plan.owed for cost in act.costs}

    def with_cost(act: Act) -> Act:
        request = act.request if act.move is Move.READ_BACK else None
        cost = _item(request, situation).cost if request and request.action is not Action.CANCEL else None
        return (
            replace(act, costs=(cost,)) if cost and cost.amount and cost.is_sure and cost not in told else act
        )

    return [Plan(tuple(map(with_cost, plan.owed)), plan.endings, plan.matches) for plan in plans]


def _is_supposing(total: Total, rows: Sequence[Row], held: Sequence[_Item], turn: DomainTurn) -> bool:
    """Other numbers than those held, or another row in the place of one that is."""
    heard, own = turn.update.heard, [each.request for each in held if each.request.domain == turn.key]
    if total.minutes or rows[1:] or heard.has(Shift):
        return True
    if turn.says.has(Book):
        return False
    given = {(each.detail, each.value) for each in heard.of(Give) if each.domain == turn.key}
    is_as_held = any(each.row == rows[0].key and given <= each.details.items() for each in own)
    return not heard.has(Total) or bool((given or (own and total.domain)) and not is_as_held)


def _item(request: Request, situation: Situation, counts: Mapping[Role, str] | None = None) -> _Item:
    domain, row = situation.town.schema.get(request.domain), situation.row(request.row)
    counts = {**(counts or {}), **(by_role(domain, request.details) if domain else {})}
    return _Item(
        request, cost_of(domain, row, counts) if domain and row else None, counts.get(Role.PARTY, "")
    )


def _held(update: Update, agenda: Agenda, situation: Situation) -> Iterator[_Item]:
    """What is booked, as any change would leave it, and what is being booked."""
    requests = {each.reference: each.request(Action.MAKE) for each in situation.standing(update.state)}
    requests |= {each.request.reference or str(n): each.request for n, each in enumerate(agenda.ready)}
    yield from (_item(each, situation) for each in requests.values())
    ready = [each.draft for each in agenda.ready]
    for draft in (each for each in update.state.all_drafts if not (each.changes or each.is_among(ready))):
        turn = DomainTurn(draft.domain, update.about(draft), situation)
        if turn.domain.shape is Shape.SERVICE:
            yield _item(Request(Action.MAKE, turn.key, None, {}), situation)
        elif row := situation.row(draft.row) or next(iter(_rows_meant(turn)), None):
            yield _unbooked(row, turn)


def _chosen(held: Sequence[_Item], update: Update, situation: Situation) -> Iterator[_Item]:
    """What is not booked counts if the user named it. With nothing booked, so does what is on offer."""
    asked = {total.domain for total in update.commands.of(Total)}
    raised = {key for part in update.parts if part.commands.has(Total) for key in part.commands.domains}
    for key in (each for each in update.state.frames if each in situation.town.schema):
        part = next((each for each in reversed(update.parts) if key in each.commands.domains), update)
        turn = DomainTurn(key, part, situation)
        if turn.domain.shape is Shape.SERVICE or any(each.request.domain == key for each in held):
            continue
        is_named = turn.search.is_by_name and not (turn.frame.is_declined or turn.frame.is_booked)
        is_meant = key in asked | raised or is_named or (None in asked and not held and turn.frame.focus)
        items = (_unbooked(row, turn) for row in (_rows_meant(turn)[:1] if is_meant else ()))
        yield from (each for each in items if key in asked or (each.cost and each.cost.amount))


def _unbooked(row: Row, turn: DomainTurn) -> _Item:
    """Until the party is known, a journey is priced for one."""
    counts = _supposed(turn)
    counts[Role.PARTY] = counts[Role.PARTY] or "1" * turn.is_journey
    return _item(Request(Action.MAKE, turn.key, row.name, {}, row.key), turn.situation, counts)


def _of_trip(trip: Sequence[_Item]) -> Iterator[Plan]:
    """The sum is shared out if all of it is for one party. It says what it leaves out."""
    costs = tuple(each.cost for each in trip if each.cost and not each.cost.is_for_one)
    parties = {each.party for each in trip if each.cost in costs}
    crowded = [act for each in trip for act in _crowding(each)][:1]
    party = parties.pop() if len(parties) == 1 and not crowded else ""
    if costs:
        yield Plan.telling(Act(Move.TOTAL, costs=costs, count=int(party) if party.isdecimal() else None))
    yield from map(Plan.telling, crowded)
    left_out = {
        (each.request.domain, each.request.name): each.request for each in trip if each.cost not in costs
    }
    for request in left_out.values():
        yield Plan.telling(Act(Move.NO_TOTAL, request.domain, request=request, is_aside=True))


def _crowding(item: _Item) -> list[Act]:
    return crowding(item.party, "room") if item.cost and (1, "room") in item.cost.factors else []


def _rows_meant(turn: DomainTurn) -> list[Row]:
    """Those that are compared, or the one that the reply is about. A route's journeys may have one fare."""
    search, price = turn.search, main_price(turn.domain)
    is_shared = price and search.wanted and search.matches.shared(price.key)
    row = search.focus or (subject(turn) if turn.says else None) or (search.matches[0] if is_shared else None)
    return compared(turn.domain, turn.says, turn.update.before, turn.situation) or ([row] if row else [])


def _rows_listed(turn: DomainTurn) -> list[Row]:
    return list(rows_to_list(turn)) if turn.says and not turn.missing_route else []


def _of_row(row: Row, total: Total, turn: DomainTurn) -> Iterator[Plan]:
    cost, price = cost_of(turn.domain, row, _supposed(turn), total.minutes), main_price(turn.domain)
    if cost and cost.factors:
        yield Plan.telling(Act(Move.TOTAL, costs=(cost,)))
    elif price and price.key in row.facts:
        yield Plan.telling(turn.act(Move.INFORM, row, fields=(price.key,)))
    else:
        yield Plan.telling(turn.act(Move.UNKNOWN, row, fields=(price.key,)) if price else Act(Move.NO_TOTAL))
        return
    basis = basis_of(turn.domain, price) if price else None
    if cost.is_for_one if cost else not basis or basis.is_each is None:
        yield Plan.telling(turn.act(Move.NO_BASIS, fields=(price.key,) if price and basis else ()))


def _supposed(turn: DomainTurn) -> dict[Role, str]:
    """What the request gives or shifts, over what is held for the domain, over the outing's party."""
    state, schema = turn.update.state, turn.situation.town.schema
    draft = state.draft(turn.key)
    counts = {Role.PARTY: str(party_of(state, turn.situation) or "")} | by_role(
        turn.domain, turn.frame.details | (draft.details if draft else {})
    )
    for give in turn.update.heard.of(Give):
        counts[schema[give.domain].details[give.detail].role] = give.value
    for shift in turn.update.heard.of(Shift):
        if (field := slot(schema[shift.domain], shift.key)) and counts.get(field.role, "").isdecimal():
            counts[field.role] = str(int(counts[field.role]) + shift.amount)
    return counts
