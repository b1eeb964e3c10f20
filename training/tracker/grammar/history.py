"""What has gone before in a conversation: searches, rows in focus, details and bookings."""

from dataclasses import replace
from datetime import datetime, timedelta
from random import Random

from service.booking.record import Action, Booking, Request
from service.database.row import Row
from service.schema import Between, Constraint, Domain, Field, Kind, Role, Shape
from service.schema.constraints import exactly
from service.understanding.context import Context
from training.tracker.grammar import dates, names
from training.tracker.grammar.scope import Scope, required
from training.tracker.grammar.towns import Setting

_JOURNEY = (Role.ORIGIN, Role.DESTINATION, Role.DATE)


def start(rng: Random, setting: Setting) -> Scope:
    """Before anything is said. The scope's domain is the one that the scene will be about."""
    now = datetime(2024, 1, 1, rng.randint(7, 17), rng.choice((0, 0, 10, 25, 30, 45))) + timedelta(
        rng.randrange(1500)
    )
    key = rng.choice(list(setting.domains))
    return Scope(rng, setting, Context(now), setting.town.schema[key], setting.domains[key])


def with_past(scope: Scope, bookings: int = 0) -> Context:
    """Earlier searches and bookings, some in other domains."""
    context, rng = scope.context, scope.rng
    for key in rng.sample(list(scope.town.schema), min(len(scope.town.schema), rng.choice((0, 1, 1, 2, 3)))):
        if key != scope.domain.key and scope.town.schema[key].shape is not Shape.SERVICE:
            context = with_focus(scope.within(key), context)[0]
    bookable = [key for key, each in scope.town.schema.items() if each.details]
    for _ in range(max(bookings, rng.choice((0, 0, 0, 1, 2)) if bookable else 0)):
        context = with_booking(scope.within(scope.one_of(bookable)), context)
    return replace(context, domain=scope.domain.key)


def searched_fields(domain: Domain) -> list[Field]:
    if domain.shape is Shape.TIMETABLE:
        return [required(domain.field_for(role)) for role in (*_JOURNEY, Role.DEPARTS)]
    return [each for each in domain.fields.values() if each.kind in (Kind.CHOICE, Kind.FLAG, Kind.NUMBER)]


def with_focus(scope: Scope, context: Context) -> tuple[Context, Row, dict[str, Constraint]]:
    """With a row in focus, and constraints that it meets."""
    key, row = scope.domain.key, scope.one_of(scope.town.rows(scope.domain.key))
    wanted: dict[str, Constraint] = {}
    for field in searched_fields(scope.domain):
        is_said = field.role in _JOURNEY or scope.rng.random() < (0.12 if field.role is Role.OTHER else 0.5)
        if is_said and (value := row.value(field)) is not None:
            value = random_detail(scope, field) if field.kind is Kind.DATE else value
            wanted[field.key] = Between(value) if field.kind is Kind.TIME else exactly(value)
    focus = {other: each for other, each in context.focus.items() if other != key} | {key: row}
    return replace(context, constraints={**context.constraints, key: wanted}, focus=focus), row, wanted


def without_focus(scope: Scope, context: Context) -> Context:
    return replace(context, focus={key: row for key, row in context.focus.items() if key != scope.domain.key})


def random_detail(scope: Scope, field: Field) -> str:
    match field.kind:
        case Kind.DATE:
            return dates.random_date(scope.rng, scope.context.now.date()).isoformat()
        case Kind.TIME:
            return dates.random_time(scope.rng, scope.entry.hours)
        case Kind.NUMBER:
            return str(scope.rng.randint(1, 6))
        case _:
            kind = "address" if field.kind is Kind.PLACE else field.role
            return names.invented(scope.rng, scope.setting.catalogue, kind)


def with_request(scope: Scope, context: Context) -> tuple[Context, Request]:
    domain = scope.domain
    details = {
        key: random_detail(scope, each)
        for key, each in required(domain.details).items()
        if each.role not in (Role.ARRIVES, Role.STAFF, Role.ROOMS)
    }
    if domain.shape is Shape.SERVICE:
        return context, Request(Action.MAKE, domain.key, None, details)
    context, row, _ = with_focus(scope, context)
    if domain.shape is Shape.TIMETABLE:
        details |= {
            each.key: str(row.value(each)) for each in searched_fields(domain) if each.kind is not Kind.DATE
        }
        details["date"] = random_detail(scope, required(domain.field_for(Role.DATE)))
    return context, Request(Action.MAKE, domain.key, row.name, details, row.key)


def with_details(scope: Scope, context: Context, details: dict[str, str]) -> Context:
    given = {key: value for key, value in details.items() if key in scope.domain.details}
    return replace(context, details={**context.details, scope.domain.key: given})


def with_booking(scope: Scope, context: Context) -> Context:
    context, request = with_request(scope, context)
    booking = Booking(
        names.reference(scope.rng), request.domain, request.name, request.details, row=request.row
    )
    return replace(with_details(scope, context, request.details), bookings=(*context.bookings, booking))
