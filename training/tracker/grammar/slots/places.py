"""Slots for the names of venues, stations and addresses."""

from service.database.row import Row
from service.schema import Role, Shape
from training.tracker.grammar import dates, names
from training.tracker.grammar.scope import Scope, Slots, Words, required
from training.tracker.grammar.slots.fields import noun


def typed(scope: Scope, name: str) -> str:
    """As people type names: with no article or apostrophe, or with a letter left out."""
    chance = scope.rng.random()
    if chance < 0.25 and len(name.split()) > 2:
        return name.removeprefix("The ")
    if chance < 0.4:
        return name.replace("'", "").replace("&", "and")
    if chance < 0.43 and len(name) > 11 and name[-4:].isalpha():
        return name[:-3] + name[-2:]
    return name


def _any_row(scope: Scope) -> Row:
    keys = [key for key, each in scope.town.schema.items() if each.shape is Shape.VENUES]
    return scope.one_of(scope.town.rows(scope.one_of(keys)))


def venue_name(scope: Scope) -> Words:
    required(scope.domain.shape is Shape.VENUES)
    name = scope.one_of(scope.town.rows(scope.domain.key)).name
    return Words(typed(scope, name), "name", name)


def _unknown_name(scope: Scope) -> Words:
    name = names.venue(scope.rng, scope.setting.catalogue, scope.entry)
    known = " ".join(row.name for key in scope.town.schema for row in scope.town.rows(key))
    required(name not in scope.setting.catalogue.words["awkward"] and max(name.split(), key=len) not in known)
    return Words(name, "name", None)


def _row(scope: Scope, row: Row) -> Words:
    return Words(typed(scope, row.name), "row", row.key)


def _listed_time(scope: Scope) -> Words:
    row = scope.one_of(scope.context.listed)
    time = str(required(row.value(scope.domain.field_for(Role.DEPARTS))))
    return Words(dates.say_time(scope.rng, time, may_be_bare=False), "row", row.key)


def _source(scope: Scope) -> Words:
    """Another domain that has a venue in focus."""
    keys = [
        key
        for key in scope.context.focus
        if key != scope.domain.key and scope.town.schema[key].shape is Shape.VENUES
    ]
    key = scope.one_of(keys)
    return Words(noun(scope.within(key)), "source", key)


def _place(scope: Scope) -> Words:
    catalogue, chance = scope.setting.catalogue, scope.rng.random()
    if scope.domain.shape is Shape.SERVICE:
        if chance < 0.3:
            return Words(names.invented(scope.rng, catalogue, "address"), "place", None)
        name = _any_row(scope).name
        return Words(typed(scope, name), "place", name)
    stations = scope.town.values(scope.domain.key, required(scope.domain.field_for(Role.ORIGIN)).key)
    if chance < 0.07:
        name = scope.one_of(catalogue.words["place"])
        required(not any(name in str(each) for each in stations))
        return Words(name, "place", None)
    name = str(scope.one_of(stations))
    return Words(typed(scope, name), "place", name)


SLOTS: Slots = {
    "name": venue_name,
    "unknown_name": _unknown_name,
    "focus": lambda scope: _row(scope, required(scope.context.focus.get(scope.domain.key))),
    "row": lambda scope: _row(scope, scope.one_of(scope.town.rows(scope.domain.key))),
    "landmark": lambda scope: _row(scope, _any_row(scope)),
    "listed": lambda scope: _row(scope, scope.one_of(scope.context.listed)),
    "listed_time": _listed_time,
    "source": _source,
    "place": _place,
}
