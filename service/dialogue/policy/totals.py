"""What a reply owes to "how much is that in all?"."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from service.booking.record import Action, Request
from service.database import Row
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.commands import Give, Shift, Total
from service.dialogue.comparison import compared
from service.dialogue.costs import Cost, cost_of
from service.dialogue.outing import by_role, engagements
from service.dialogue.policy.agenda import Agenda
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.searches import subject
from service.dialogue.situation import Situation
from service.dialogue.update import Update
from service.schema import Role
from service.schema.prices import basis_of, main_price
from service.schema.slots import slot


def plan_totals(part: Update, update: Update, agenda: Agenda, situation: Situation) -> Iterator[Plan]:
    """Of what is booked or read back, unless the request supposes something else or names a row."""
    for total in part.commands.of(Total)[:1]:
        booked = {each.reference: each.request(Action.MAKE) for each in situation.standing(update.state)}
        booked |= {each.request.reference or str(n): each.request for n, each in enumerate(agenda.ready)}
        held = [each for each in booked.values() if total.domain in (None, each.domain)]
        key = total.domain or next(iter(part.heard.domains), None) or part.state.domain or ""
        turn = DomainTurn(key, part, situation) if key in situation.town.schema else None
        rows = _rows_meant(turn) if turn else []
        is_of_another = total.domain and {row.key for row in rows} - {each.row for each in held}
        if held and not (is_of_another or part.heard.domains or total.minutes):
            # The trip's sum shows the domain's share, and so answers whichever was meant.
            has_others = any(each not in held and _cost_of(each, situation) for each in booked.values())
            yield from _of_bookings([*booked.values()] if has_others else held, situation)
        elif turn and rows:
            yield from (plan for row in rows for plan in _of_row(row, total, turn))
        elif not (turn and turn.says):
            yield Plan.telling(Act(Move.NO_TOTAL))


def priced(plan: Plan, situation: Situation) -> Plan:
    """A read-back says what it comes to, where that is sure."""

    def with_cost(act: Act) -> Act:
        request = act.request if act.move is Move.READ_BACK else None
        cost = _cost_of(request, situation) if request and request.action is not Action.CANCEL else None
        return replace(act, costs=(cost,)) if cost and cost.amount and cost.is_sure else act

    return Plan(tuple(map(with_cost, plan.owed)), plan.endings, plan.matches)


def _cost_of(request: Request, situation: Situation) -> Cost | None:
    domain, row = situation.town.schema.get(request.domain), situation.row(request.row)
    return cost_of(domain, row, by_role(domain, request.details)) if domain and row else None


def _of_bookings(requests: Sequence[Request], situation: Situation) -> Iterator[Plan]:
    """A sum holds only what is sure, and says what it leaves out."""
    costs = [_cost_of(each, situation) for each in requests]
    if sure := tuple(each for each in costs if each and each.is_sure):
        yield Plan.telling(Act(Move.TOTAL, costs=sure))
    for request, cost in zip(requests, costs, strict=True):
        if cost and cost.is_estimate:
            yield Plan.telling(Act(Move.TOTAL, costs=(cost,)))
        elif cost not in sure:
            yield Plan.telling(Act(Move.NO_TOTAL, request.domain, request=request, is_aside=True))


def _rows_meant(turn: DomainTurn) -> list[Row]:
    """Those that are compared, or the one that the reply is about. A route's journeys may have one fare."""
    search, price = turn.search, main_price(turn.domain)
    is_shared = price and search.wanted and search.matches.shared(price.key)
    row = search.focus or (subject(turn) if turn.says else None) or (search.matches[0] if is_shared else None)
    return compared(turn.domain, turn.says, turn.update.before, turn.situation) or ([row] if row else [])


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
    parties = (e.values[Role.PARTY] for e in engagements(state, turn.situation) if Role.PARTY in e.values)
    draft = state.draft(turn.key)
    counts = {Role.PARTY: next(parties, "")} | by_role(
        turn.domain, turn.frame.details | (draft.details if draft else {})
    )
    for give in turn.update.heard.of(Give):
        counts[schema[give.domain].details[give.detail].role] = give.value
    for shift in turn.update.heard.of(Shift):
        if (field := slot(schema[shift.domain], shift.key)) and counts.get(field.role, "").isdecimal():
            counts[field.role] = str(int(counts[field.role]) + shift.amount)
    return counts
