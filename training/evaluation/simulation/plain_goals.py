"""MultiWOZ's goals, as the plain user pursues them."""

from collections.abc import Mapping
from datetime import date

from service.database import Town
from service.dialogue.carrying import setting
from service.dialogue.commands import Constrain
from service.schema import Constraint, Domain, Kind, Role, Shape, Value
from service.schema.calendar import next_weekday
from training.data.dialogue import DomainGoal
from training.data.ontology import DONTCARE, VENUE_DOMAINS
from training.data.reply_acts import detail_key
from training.evaluation.simulation.goal import Goal, Task, matching


def plain_goal(parts: Mapping[str, DomainGoal], town: Town, today: date) -> Goal:
    """Its failed bookings are left out, since there is no stock of tables to run short."""
    return tuple(
        _ride(town.schema[key], parts)
        if town.schema[key].shape is Shape.SERVICE
        else _task(town, town.schema[key], parts, today)
        for key in parts
    )


def _task(town: Town, domain: Domain, parts: Mapping[str, DomainGoal], today: date) -> Task:
    part, (first, *later) = parts[domain.key], parts
    first_try = _wishes(domain, part.fail_info, today)
    # After two domains, "the same day" could mean either.
    earlier = parts[first].info | parts[first].book if later[:1] == [domain.key] else {}
    shared = {slot for slot, _ in (part.info | part.book).items() & earlier.items()}
    return Task(
        domain,
        _wishes(domain, part.info, today),
        part.requests,
        {
            detail_key(slot): str(next_weekday(value, today)) if slot == "day" else value
            for slot, value in part.book.items()
        },
        # Many goals list a first choice that the database can meet after all. The wizards' could not.
        {} if matching(town, domain, first_try) else first_try,
        echoes={slot if slot in domain.fields else detail_key(slot): first for slot in sorted(shared)},
    )


def _ride(domain: Domain, parts: Mapping[str, DomainGoal]) -> Task:
    part = parts[domain.key]
    visited = [key for key in list(parts)[: list(parts).index(domain.key)] if key in VENUE_DOMAINS][-2:]
    if "arriveby" in part.info:  # in MultiWOZ, always in time for the table
        visited.sort(key=lambda key: key == "restaurant")
    ends = {} if "departure" in part.info else dict(zip(("departure", "destination"), visited, strict=False))
    table = parts["restaurant"].book.get("time") if "restaurant" in ends.values() else None
    echoes = {"arriveby": "restaurant"} if table and table == part.info.get("arriveby") else {}
    return Task(domain, questions=part.requests, details=part.info, ends=ends, echoes=echoes)


def _wishes(domain: Domain, slots: Mapping[str, str], today: date) -> dict[str, Constraint]:
    wishes = {}
    for slot, text in slots.items():
        field = domain.fields[slot]
        if text != DONTCARE:
            value: Value = float(text) if field.kind is Kind.NUMBER else text
            command = setting(
                domain, field, str(next_weekday(text, today)) if field.role is Role.DATE else value
            )
            assert isinstance(command, Constrain)
            wishes[slot] = command.constraint
    return wishes
