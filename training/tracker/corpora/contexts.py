"""Moments of a conversation, for corpora that have single messages."""

from dataclasses import replace
from datetime import datetime
from random import Random

from service.booking.record import Action, Request
from service.database import Row, Town
from service.dialogue.acts import Act, Move
from service.schema import Shape
from service.understanding.context import Context
from training.tracker.corpora.following import after_reply

NOW = datetime(2018, 8, 1, 8)  # about when Restaurants-8k, which has the most dates, was written
_DETAILS = {"date": "2018-08-03", "time": "19:00", "people": "2", "stay": "2", "person": "Sam Lee"}


def offered(town: Town, row: Row, *ending: Act) -> Context:
    return after_reply(Context(NOW), [Act(Move.OFFER, row.domain, (row.key,)), *ending], town)


def asked(town: Town, row: Row, details: tuple[str, ...]) -> Context:
    return after_reply(offered(town, row), [Act(Move.ASK_DETAIL, row.domain, details=details)], town)


def read_back(town: Town, row: Row) -> Context:
    request = _request(town, row)
    acts = [Act(Move.READ_BACK, row.domain, request=request), Act(Move.ASK_CONSENT)]
    return replace(after_reply(offered(town, row), acts, town), details={row.domain: request.details})


def booked(town: Town, row: Row) -> Context:
    acts = [Act(Move.DONE, row.domain, request=_request(town, row)), Act(Move.ASK_MORE)]
    return after_reply(offered(town, row), acts, town)


def any_question(town: Town, random: Random) -> Context:
    """A reply that ends in a question to which yes and no are answers."""
    row = _bookable(town, random)
    ending = Act(random.choice([Move.ASK_BOOK, Move.ASK_SUITS]), row.domain)
    return random.choice([offered(town, row, ending), read_back(town, row), booked(town, row)])


def any_moment(town: Town, random: Random) -> Context:
    row, draw = _bookable(town, random), random.random()
    domain = town.schema[row.domain]
    if draw < 0.4:
        return Context(NOW)
    if draw < 0.55:
        return asked(town, row, (random.choice(list(domain.details)),))
    if draw < 0.7:
        field = random.choice([key for key, each in domain.fields.items() if each.is_searchable])
        return Context(
            NOW, domain.key, [Act(Move.COUNT, domain.key), Act(Move.ASK_FIELD, domain.key, fields=(field,))]
        )
    return any_question(town, random)


def _bookable(town: Town, random: Random) -> Row:
    domains = [key for key, domain in town.schema.items() if domain.shape is Shape.VENUES and domain.details]
    return random.choice(town.rows(random.choice(domains)))


def _request(town: Town, row: Row) -> Request:
    details = {key: value for key, value in _DETAILS.items() if key in town.schema[row.domain].details}
    return Request(Action.MAKE, row.domain, row.name, details, row.key)
