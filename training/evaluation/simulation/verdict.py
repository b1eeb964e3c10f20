"""Whether an errand was accomplished, by the database and the bookings."""

from collections.abc import Mapping, Sequence

from service.dialogue.booking import Booking

from training.data.ontology import SEARCH_SLOTS
from training.data.tables import Database, Row
from training.evaluation.simulation.errand import OFFERING_DOMAINS, Errand
from training.evaluation.simulation.facts import IDENTIFIERS, states


def shortfall(errand: Errand, database: Database, bookings: Sequence[Booking]) -> str | None:
    """What is wrong or missing, if anything. `bookings` are those that stand in the errand's domain."""
    goal = errand.goal
    if errand.domain == "taxi":
        return _booking_shortfall(bookings, goal.info) or _answer_shortfall(errand, [bookings[0].details])

    rows: Sequence[Row] = database.find(errand.domain, goal.info)
    if errand.domain in OFFERING_DOMAINS:
        if len(errand.offered) != 1:
            return "nothing offered"
        rows = [row for row in rows if errand.offered[0] in map(row.facts.get, IDENTIFIERS)]
        if not rows:
            return "offer does not fit"
    if goal.book:
        return _reservation_shortfall(errand, rows[0], bookings) or _answer_shortfall(errand, [rows[0].facts])
    return "unwanted booking" if bookings else _answer_shortfall(errand, [row.facts for row in rows])


def _reservation_shortfall(errand: Errand, row: Row, bookings: Sequence[Booking]) -> str | None:
    journey = {slot: row.facts[slot] for slot in SEARCH_SLOTS["train"]} if row.domain == "train" else {}
    if problem := _booking_shortfall(bookings, errand.goal.book | journey):
        return problem
    if (bookings[0].name or "").lower() != errand.offered[0]:
        return "wrong booking"
    heard = errand.answers.get("reference")
    return None if heard and states(heard, bookings[0].reference) else "reference not given"


def _booking_shortfall(bookings: Sequence[Booking], details: Mapping[str, str]) -> str | None:
    if len(bookings) != 1:
        return "booked twice" if bookings else "not booked"
    return None if details.items() <= bookings[0].details.items() else "wrong booking"


def _answer_shortfall(errand: Errand, candidates: Sequence[Mapping[str, str]]) -> str | None:
    if not errand.answers.keys() >= set(errand.goal.requests):
        return "question unanswered"
    answers = [(slot, errand.answers[slot]) for slot in errand.goal.requests]
    for facts in candidates:
        if all(states(heard, facts.get(slot)) if heard else slot not in facts for slot, heard in answers):
            return None
    return "wrong answer"
