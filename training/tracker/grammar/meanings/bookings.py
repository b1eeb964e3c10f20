"""Giving details, and ordering, changing and cancelling bookings."""

from functools import partial

from service.dialogue import commands as c
from service.schema import (
    Between,
    NoneOf,
    OneOf,
    Role,
    Shape,
)
from service.schema.constraints import exactly
from training.tracker.grammar.meanings.mentions import (
    Meaning,
    Mentions,
    first,
    indexes_of,
    parts,
    plain,
    value_of,
)
from training.tracker.grammar.scope import Meant, Scope, required

_ROLES = {role.value: role for role in Role}


def _key(scope: Scope, role: Role) -> str:
    is_searched = scope.domain.shape is Shape.TIMETABLE and not scope.domain.detail_for(role)
    return required(scope.domain.field_for(role) if is_searched else scope.domain.detail_for(role)).key


def _give(scope: Scope, mentions: Mentions) -> list[Meant]:
    """A detail; or for a timetable, the constraint that takes its place."""
    meant = []
    for mention in parts(mentions, *_ROLES):
        role, value = _ROLES[mention.part], str(value_of(mention))
        if role is Role.TIME and scope.domain.shape is not Shape.VENUES:
            role = Role.DEPARTS
        key = _key(scope, role)
        if scope.domain.detail_for(role):
            meant.append(Meant(c.Give(scope.domain.key, key, value), [mention]))
        else:
            bounds = {Role.DEPARTS: Between(low=value), Role.ARRIVES: Between(high=value)}
            meant.append(
                Meant(c.Constrain(scope.domain.key, key, bounds.get(role, exactly(value))), [mention])
            )
    return required(meant)


def _window(role: Role, scope: Scope, mentions: Mentions) -> list[Meant]:
    constraint = Between(first(mentions, "low"), first(mentions, "high"))
    required(not (constraint.low and constraint.high) or str(constraint.low) < str(constraint.high))
    field = required(scope.domain.field_for(role))
    return [
        Meant(
            c.Constrain(scope.domain.key, field.key, constraint),
            parts(mentions, "low") + parts(mentions, "high"),
        )
    ]


def _days(kind: type[OneOf | NoneOf], scope: Scope, mentions: Mentions) -> list[Meant]:
    days = parts(mentions, "date")
    required(len({each.value for each in days}) == len(days))
    field = required(scope.domain.field_for(Role.DATE))
    return [Meant(c.Constrain(scope.domain.key, field.key, kind(tuple(map(value_of, days)))), days)]


def _shift(sign: int, scope: Scope, mentions: Mentions) -> list[Meant]:
    [mention] = parts(mentions, *_ROLES)
    role = _ROLES[mention.part]
    if role is Role.TIME and scope.domain.shape is not Shape.VENUES:
        role = Role.DEPARTS
    return [Meant(c.Shift(scope.domain.key, _key(scope, role), sign * int(value_of(mention))), [mention])]


def _refer(scope: Scope, mentions: Mentions) -> list[Meant]:
    """The words quoted as `same=ROLE` say what to take."""
    roles = [_ROLES[role] for each in parts(mentions, "same") for role in str(each.value).split(",")]
    keys = [required(scope.domain.detail_for(role) or scope.domain.field_for(role)).key for role in roles]
    return [Meant(c.Refer(scope.domain.key, key, first(mentions, "source"))) for key in keys]


def _alternative(scope: Scope, mentions: Mentions) -> list[Meant]:
    options = scope.context.said[-1].alternatives
    [(key, value)] = options[indexes_of(parts(mentions, "position")[0], len(options))[0]].items()
    return [Meant(c.Give(scope.domain.key, key, value))]


def _act_on(kind: type[c.Change | c.Cancel | c.Show], scope: Scope, mentions: Mentions) -> list[Meant]:
    booked = parts(mentions, "booked")
    says_kind = parts(mentions, "kind") or (booked and scope.has_telling_unit)
    position = first(mentions, "position")
    required(position != "middle")
    which = c.Which(
        domain=scope.domain.key if says_kind else None,
        name=first(mentions, "name"),
        date=first(mentions, "date"),
        time=first(mentions, "time"),
        reference=first(mentions, "reference"),
        position=None if position is None else int(position),
        is_all=bool(parts(mentions, "all")),
    )
    order = ("name", "date", "time", "reference", "position")
    return [Meant(kind(which), [each for part in order for each in parts(mentions, part)])]


def _act_as_asked(scope: Scope, mentions: Mentions) -> list[Meant]:
    return _act_on(c.Cancel if scope.context.said[-1].texts == ("cancel",) else c.Change, scope, mentions)


def _wrong_weekday(scope: Scope, mentions: Mentions) -> list[Meant]:
    _key(scope, Role.DATE)
    return [
        Meant(c.WrongWeekday(scope.domain.key, required(first(mentions, "date"))), parts(mentions, "date"))
    ]


MEANINGS: dict[str, Meaning] = {
    "give": _give,
    "departs": partial(_window, Role.DEPARTS),
    "arrives": partial(_window, Role.ARRIVES),
    "days": partial(_days, OneOf),
    "other_days": partial(_days, NoneOf),
    "add": partial(_shift, 1),
    "subtract": partial(_shift, -1),
    "refer": _refer,
    "alternative": _alternative,
    "wrong_weekday": _wrong_weekday,
    "book": plain(c.Book),
    "book_instead": plain(partial(c.Book, is_instead=True)),
    "book_return": plain(partial(c.Book, is_return=True)),
    "change": partial(_act_on, c.Change),
    "cancel": partial(_act_on, c.Cancel),
    "show": partial(_act_on, c.Show),
    "act_as_asked": _act_as_asked,
}
