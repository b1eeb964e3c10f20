"""What a rule is `about`. Each narrows the scope to a domain, a field or a booking, or finds that it cannot."""

from collections.abc import Callable
from functools import partial

from service.schema import Kind, Role, Shape
from training.tracker.grammar.entries import FieldEntry
from training.tracker.grammar.scope import Scope, required

_HELD_SHARE = 0.72


def _any_domain(shape: Shape, scope: Scope) -> Scope:
    return scope.within(scope.one_of([key for key, each in scope.town.schema.items() if each.shape is shape]))


def _discussed(scope: Scope) -> Scope:
    return scope.within(scope.one_of(list(scope.context.focus)))


def _absent(scope: Scope) -> Scope:
    entry = scope.one_of(scope.setting.catalogue.domains)
    required(not any(entry.topics & each.topics for each in scope.setting.domains.values()))
    return scope._replace(entry=entry)


def _when(test: Callable[[Scope], object]) -> Callable[[Scope], Scope]:
    def check(scope: Scope) -> Scope:
        required(test(scope))
        return scope

    return check


def _held(scope: Scope, key: str) -> Scope:
    return scope._replace(topic=scope.setting.fields[scope.domain.key][key], field=scope.domain.fields[key])


def _topic(fits: Callable[[FieldEntry], object], scope: Scope) -> Scope:
    """Mostly one that a field holds; otherwise one that would suit the domain, and that none comes close to."""
    held = scope.setting.fields[scope.domain.key]
    keys = [key for key, each in held.items() if fits(each)]
    if scope.rng.random() < _HELD_SHARE and (keys or scope.rng.random() < 0.7):
        return _held(scope, scope.one_of(keys))
    topic = scope.one_of([each for each in scope.setting.catalogue.suited[scope.entry.id] if fits(each)])
    required(not any(topic.topics & each.topics for each in held.values()))
    return scope._replace(topic=topic, field=None)


def _asked(scope: Scope) -> Scope:
    return _held(scope, scope.one_of(required(scope.context.said)[-1].fields))


def _constrained(scope: Scope) -> Scope:
    return _held(scope, scope.one_of(list(scope.context.constraints.get(scope.domain.key, ()))))


def _booking(scope: Scope, index: int | None = None) -> Scope:
    bookings = required(scope.context.bookings)
    booking = scope.one_of(bookings) if index is None else bookings[index]
    return scope.within(booking.domain)._replace(booking=booking)


def _unbooked(scope: Scope) -> Scope:
    """The user may speak of a booking that does not stand, or that another session made."""
    keys = [key for key, each in scope.town.schema.items() if each.details]
    return scope.within(scope.one_of(keys))


SUBJECTS: dict[str, Callable[[Scope], Scope]] = {
    **{f"any_{shape}": partial(_any_domain, shape) for shape in Shape},
    "discussed": _discussed,
    "absent": _absent,
    **{shape: _when(lambda scope, shape=shape: scope.domain.shape is shape) for shape in Shape},  # type: ignore[misc]
    "journey": _when(lambda scope: scope.domain.shape is not Shape.VENUES),
    "searchable": _when(lambda scope: scope.domain.shape is not Shape.SERVICE),
    "bookable": _when(lambda scope: scope.domain.details),
    "focused": _when(lambda scope: scope.domain.key in scope.context.focus),
    "timed": _when(lambda scope: scope.domain.detail_for(Role.TIME)),
    "overnight": _when(lambda scope: scope.domain.detail_for(Role.NIGHTS)),
    "food": _when(lambda scope: "food" in scope.entry.tags.split()),
    "held": _when(lambda scope: scope.field),
    "unheld": _when(lambda scope: not scope.field),
    "ranked": _when(lambda scope: scope.topic and scope.topic.is_ranked),
    "numeric": _when(lambda scope: scope.topic and scope.topic.kind is Kind.NUMBER),
    "chosen": _when(lambda scope: scope.topic and scope.topic.kind is Kind.CHOICE),
    "flagged": _when(lambda scope: scope.topic and scope.topic.kind is Kind.FLAG),
    "somewhere": _when(lambda scope: any(key != scope.domain.key for key in scope.context.focus)),
    "telling": _when(lambda scope: scope.has_telling_unit),
    "plain": _when(lambda scope: scope.topic and scope.topic.role is not Role.CATEGORY),
    **{kind: partial(_topic, lambda entry, kind=kind: entry.kind is kind) for kind in Kind},
    **{
        role: partial(_topic, lambda entry, role=role: entry.role is role)
        for role in (Role.CATEGORY, Role.AREA, Role.PRICE, Role.RATING, Role.ADDRESS, Role.DEPARTS)
    },
    "ordered": partial(_topic, lambda entry: entry.least or entry.most),
    "field": partial(_topic, lambda entry: entry.kind is not Kind.NAME or entry.ask),
    "contact": partial(_topic, lambda entry: entry.kind is Kind.TEXT and entry.role is not Role.OTHER),
    "asked": _asked,
    "constrained": _constrained,
    "booking": _booking,
    "last_booking": partial(_booking, index=-1),
    "unbooked": _unbooked,
}
