"""Sums of money in words, with their working."""

from collections.abc import Sequence
from dataclasses import replace

from service.database import Town
from service.dialogue.costs import Cost
from service.schema import Domain, Field, Shape
from service.wording import english, facts, values
from service.wording.phrase import Phrase, joined, literal, say, slot

_SIGNS = {"pounds": "£", "gbp": "£", "euros": "€", "eur": "€", "dollars": "$"}


def in_passing(town: Town, cost: Cost) -> Phrase:
    """What follows a booking: "which comes to £290 (2 nights at £145 a night)"."""
    domain, field = _priced(town, cost)
    amount = values.quantity(field, cost.amount)
    if cost.amount == cost.price and all(noun not in ("room", "day") for _, noun in cost.factors):
        return say("which costs {}", amount)
    return say("which comes to {} ({})", amount, _working(domain, field, cost))


def total(town: Town, costs: Sequence[Cost], party: int) -> Phrase:
    """A currency is written one way throughout. Amounts in different ones are not added up."""
    parts, fields, units = [], [], dict[str, str]()
    for cost in costs:
        (domain, field), row = _priced(town, cost), town.row(cost.row)
        field = replace(field, unit=units.setdefault(_currency(field), field.unit))
        name, amount = (
            facts.name_of(town, domain, row.name if row else ""),
            values.quantity(field, cost.amount),
        )
        working = say(" ({})", _working(domain, field, cost)) if cost.factors else literal("")
        if cost.is_estimate:
            amount, working = (
                say("roughly {}", amount),
                say("{}, going by its {}", working, values.label(field)),
            )
        parts.append(say("{} comes to {}{}", name, amount, working))
        fields.append(field)
    told, whole = joined(parts, "; "), round(sum(each.amount for each in costs), 2)
    if len(units) > 1:
        return told
    about = "roughly " * any(each.is_estimate for each in costs)
    if costs[1:]:
        told = say(f"{{}}; that makes {about}{{}} in all", told, values.quantity(fields[0], whole))
    share = round(whole / party, 2)
    if party == 1 or (not costs[1:] and share == costs[0].price):
        return told
    about = about or "roughly " * (round(share * party, 2) != whole)
    return say(f"{{}}, or {about}{{}} a head", told, values.quantity(fields[0], share))


def _currency(field: Field) -> str:
    unit = field.unit.format("").strip().lower()
    return _SIGNS.get(unit, unit)


def _priced(town: Town, cost: Cost) -> tuple[Domain, Field]:
    row = town.row(cost.row)
    domain = town.schema[row.domain if row else ""]
    return domain, domain.fields[cost.field]


def _working(domain: Domain, field: Field, cost: Cost) -> Phrase:
    """As in "2 rooms for 3 nights at £145 a night", or "2 tickets at £4.40 each"."""
    nouns = {"person": domain.booked} if domain.shape is Shape.TIMETABLE or domain.is_one_each else {}
    counts = []
    for number, noun in ((number, nouns.get(noun, noun)) for number, noun in cost.factors):
        counts.append(
            say("{} {}", slot("count", f"{number:g}"), literal(noun if number == 1 else english.plural(noun)))
        )
    periods = [
        f"{english.article(noun)} {noun}" for _, noun in cost.factors if noun not in ("person", "room")
    ]
    each = ["each"] if cost.factors[0][1] == "person" and cost.factors[0][0] > 1 else []
    rate = joined([values.quantity(field, cost.price), *map(literal, (*periods, *each))])
    return say("{} at {}", joined(counts, " for "), rate)
