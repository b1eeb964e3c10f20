"""What a rule is `about`. Each narrows the scope to a domain, a field or a booking, or tests it."""

from collections.abc import Callable
from functools import partial

from service.schema import Kind, Role, Shape
from training.tracker.grammar.entries import FieldEntry
from training.tracker.grammar.scope import Scope, required

Subject = Callable[[Scope], Scope]

_HELD_SHARE = 0.72
_ROLES = (Role.CATEGORY, Role.AREA, Role.PRICE, Role.RATING, Role.ADDRESS, Role.DEPARTS)


# Domains


def _any_domain(shape: Shape, scope: Scope) -> Scope:
    return scope.within(scope.one_of([key for key, each in scope.town.schema.items() if each.shape is shape]))


def _any_bookable(scope: Scope) -> Scope:
    return scope.within(scope.one_of([key for key, each in scope.town.schema.items() if each.details]))


def _discussed(scope: Scope) -> Scope:
    return scope.within(scope.one_of(list(scope.context.focus)))


def _absent(scope: Scope) -> Scope:
    entry = scope.one_of(scope.setting.catalogue.domains)
    required(not any(entry.topics & each.topics for each in scope.setting.domains.values()))
    return scope._replace(entry=entry)


def _stood_in_for(scope: Scope) -> Scope:
    present = scope.setting.domains.values()
    lacking = (each for each in scope.setting.catalogue.domains if each.stand_ins and each not in present)
    scopes = (scope._replace(entry=entry) for entry in dict.fromkeys(lacking))
    return scope.one_of([each for each in scopes if each.stand_ins])


def _booking(scope: Scope, index: int | None = None) -> Scope:
    bookings = required(scope.context.bookings)
    booking = scope.one_of(bookings) if index is None else bookings[index]
    return scope.within(booking.domain)._replace(booking=booking)


# Fields


def _held(scope: Scope, key: str) -> Scope:
    return scope._replace(topic=scope.setting.fields[scope.domain.key][key], field=scope.domain.fields[key])


def _topic(fits: Callable[[FieldEntry], object], scope: Scope) -> Scope:
    """Mostly one that a field holds; otherwise one that would suit the domain, and that no field is like."""
    held = scope.setting.fields[scope.domain.key]
    keys = [key for key, each in held.items() if fits(each)]
    if scope.rng.random() < _HELD_SHARE and (keys or scope.rng.random() < 0.7):
        return _held(scope, scope.one_of(keys))
    topic = scope.one_of([each for each in scope.setting.catalogue.suited[scope.entry.id] if fits(each)])
    required(not any(topic.topics & each.topics for each in held.values()))
    return scope._replace(topic=topic, field=None)


def _topic_of(quality: Kind | Role) -> Subject:
    return partial(_topic, lambda entry: entry.kind is quality or entry.role is quality)


def _trade(scope: Scope) -> Scope:
    """A field that no other domain has, so that "sushi" or "badminton" says what is sought."""
    fields = scope.setting.fields
    others = {each.id for key in fields if key != scope.domain.key for each in fields[key].values()}
    own = set(scope.entry.fields.split()) - others
    keys = [key for key, each in fields[scope.domain.key].items() if each.id in own and not each.is_ranked]
    return _held(scope, scope.one_of(keys))


def _asked(scope: Scope) -> Scope:
    return _held(scope, scope.one_of(required(scope.context.said)[-1].fields))


def _constrained(scope: Scope) -> Scope:
    return _held(scope, scope.one_of(list(scope.context.constraints.get(scope.domain.key, ()))))


# Tests


def _when(test: Callable[[Scope], object]) -> Subject:
    def check(scope: Scope) -> Scope:
        required(test(scope))
        return scope

    return check


def _shaped(*shapes: Shape) -> Subject:
    return _when(lambda scope: scope.domain.shape in shapes)


def _of_kind(kind: Kind) -> Subject:
    return _when(lambda scope: scope.topic and scope.topic.kind is kind)


SUBJECTS: dict[str, Subject] = {
    **{f"any_{shape}": partial(_any_domain, shape) for shape in Shape},
    "any_bookable": _any_bookable,
    "discussed": _discussed,
    "absent": _absent,
    "stood_in_for": _stood_in_for,
    "booking": _booking,
    "last_booking": partial(_booking, index=-1),
    **{kind: _topic_of(kind) for kind in (Kind.CHOICE, Kind.FLAG, Kind.NUMBER, Kind.HOURS)},
    **{role: _topic_of(role) for role in _ROLES},
    "field": partial(_topic, lambda entry: entry.kind is not Kind.NAME or entry.ask),
    "ordered": partial(_topic, lambda entry: entry.least or entry.most),
    "contact": partial(_topic, lambda entry: entry.kind is Kind.TEXT and entry.role is not Role.OTHER),
    "trade": _trade,
    "asked": _asked,
    "constrained": _constrained,
    **{shape: _shaped(shape) for shape in Shape},
    "journey": _shaped(Shape.TIMETABLE, Shape.SERVICE),
    "searchable": _shaped(Shape.VENUES, Shape.TIMETABLE),
    "sole": _when(lambda scope: sum(each.shape is Shape.VENUES for each in scope.town.schema.values()) == 1),
    "bookable": _when(lambda scope: scope.domain.details),
    "booked_before": _when(lambda scope: scope.context.bookings),
    "timed": _when(lambda scope: scope.domain.detail_for(Role.TIME)),
    "overnight": _when(lambda scope: scope.domain.detail_for(Role.NIGHTS)),
    "partyless": _when(lambda scope: not scope.domain.detail_for(Role.PARTY)),
    "telling": _when(lambda scope: scope.has_telling_unit),
    "focused": _when(lambda scope: scope.domain.key in scope.context.focus),
    "somewhere": _when(lambda scope: any(key != scope.domain.key for key in scope.context.focus)),
    "held": _when(lambda scope: scope.field),
    "ranked": _when(lambda scope: scope.topic and scope.topic.is_ranked),
    "unplaced": _when(lambda scope: scope.topic and scope.topic.role is not Role.AREA),
    "plain": _when(lambda scope: scope.topic and scope.topic.role is not Role.CATEGORY),
    "numeric": _of_kind(Kind.NUMBER),
    "chosen": _of_kind(Kind.CHOICE),
    "flagged": _of_kind(Kind.FLAG),
}
