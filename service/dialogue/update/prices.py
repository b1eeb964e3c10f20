"""What a price means beside a number of nights or people."""

import math

from service.dialogue.commands import Ask, Book, Change, Constrain, Give, Shift, Total
from service.dialogue.costs import cost_of
from service.dialogue.heard import Commands
from service.dialogue.outing import by_role
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.schema import Between, Domain, Order, Role, Shape
from service.schema.prices import main_price

_COUNTS = (Role.PARTY, Role.NIGHTS, Role.ROOMS)


def resolve_prices(commands: Commands, state: State, situation: Situation) -> Commands:
    """ "How much for three nights?" asks for a total. A number that it supposes alters none that is held.

    A day or a time bears on no sum, and so is meant.
    """
    for domain in (situation.town.schema[key] for key in commands.domains):
        says, frame = commands.about(domain.key), state.frame(domain.key)
        asks = [each for each in says.of(Ask) if each.field in domain.keys(Role.PRICE)]
        counts = {key for key, detail in domain.details.items() if detail.role in _COUNTS}
        is_counted = any(each.detail in counts for each in says.of(Give))
        is_ordered = domain.shape is Shape.TIMETABLE and says.has(Book)  # there may be a way back as well
        if asks and (is_counted or is_ordered) and main_price(domain) and not commands.has(Total):
            commands = commands.plus(Total(domain.key))
        if commands.has(Total) and main_price(domain):
            commands = commands.without(*asks)  # its working shows the price
        if commands.has(Total) and not commands.has(Book, Change):
            is_settled = frame.is_booked or any(each.domain == domain.key for each in state.pending)
            supposed = (
                each
                for each in says.of(Give)
                if each.detail in counts
                and (is_settled or (state.draft(domain.key) and each.detail in frame.details))
            )
            commands = commands.without(*supposed, *(each for each in says.of(Shift) if each.key in counts))
        commands = _with_budget_shared_out(domain, commands, state, situation)
    return commands


def _with_budget_shared_out(
    domain: Domain, commands: Commands, state: State, situation: Situation
) -> Commands:
    """A limit that no row's price comes near is for the whole booking, if any row would then meet it."""
    price, says = main_price(domain), commands.about(domain.key)
    for wish in says.of(Constrain):
        match wish.constraint:
            case Between(None, float() | int() as limit) if price and wish.field == price.key:
                details = state.frame(domain.key).details | {e.detail: e.value for e in says.of(Give)}
                cheapest = situation.town.find(domain.key, {price.key: wish.constraint}, Order(price.key))[:1]
                cost = cost_of(domain, cheapest[0], by_role(domain, details)) if cheapest else None
                is_idle = not situation.town.find(domain.key, {price.key: Between(limit)})
                if is_idle and cost and cost.is_sure and cost.price < cost.amount <= limit:
                    share = Between(high=float(math.floor(limit * cost.price / cost.amount * 100) / 100))
                    commands = commands.without(wish).plus(Constrain(domain.key, price.key, share))
    return commands
