"""What a rule `means`: each makes commands of the values that its phrasing mentioned."""

from collections.abc import Callable, Sequence
from functools import partial

from service.schema import (
    NO,
    YES,
    Anything,
    Between,
    Constraint,
    Kind,
    NoneOf,
    OneOf,
    OpenAt,
    Role,
    Shape,
    Value,
)
from service.schema.constraints import exactly
from service.understanding import commands as c
from training.tracker.grammar.scope import Meant, Mention, Scope, UnfitError, required

Mentions = Sequence[Mention]
Meaning = Callable[[Scope, Mentions], list[Meant]]

WHOLE = "whole"  # the part of the mention that spans all of a rule's words
_ROLES = {role.value: role for role in Role}


def _parts(mentions: Mentions, *parts: str) -> list[Mention]:
    return [each for each in mentions if each.part in parts]


def _value(mention: Mention) -> Value:
    """Words that stand for themselves are filled in once the text is final."""
    return "" if mention.value is None else mention.value


def _first(mentions: Mentions, part: str) -> str | None:
    return next((str(_value(each)) for each in mentions if each.part == part), None)


# Searching


def _unheld(is_question: bool, scope: Scope, mentions: Mentions, *, is_placed: bool = True) -> list[Meant]:
    """A wish is quoted by its marked words, if it has any; a question, whole."""
    marked = _parts(mentions, "quoted") or ([] if is_question else _parts(mentions, "words")[-1:])
    command = c.Unheld(scope.domain.key if is_placed else None, "", is_question)
    return [Meant(command, marked or _parts(mentions, WHOLE))]


def _constraint(scope: Scope, mentions: Mentions) -> tuple[Constraint | None, Mentions]:
    topic = required(scope.topic)
    if topic.kind is Kind.FLAG:
        return exactly(topic.wanted), _parts(mentions, "words")[-1:]
    if values := _parts(mentions, "value"):
        required(len({each.value for each in values}) == len(values))
        if topic.kind is Kind.NUMBER and topic.role is Role.PRICE:
            return Between(high=values[0].value), values[:1]
        return OneOf(tuple(map(_value, values))), values
    if ranks := _parts(mentions, "rank"):
        required(topic.is_ranked)
        return exactly(list(topic.aliases)[int(_value(ranks[0]))]), ranks
    low, high = _parts(mentions, "low", "above"), _parts(mentions, "high", "below")
    if not low and not high:
        return None, ()
    required(not (low and high) or float(_value(low[0])) < float(_value(high[0])))
    return Between(_bound(scope, low), _bound(scope, high)), low + high


def _bound(scope: Scope, mentions: Mentions) -> float | None:
    """A strict one moves to the next value that the town has. People who say "under £20" will pay £20."""
    if not mentions:
        return None
    field, bound = required(scope.field), float(_value(mentions[0]))
    step = {"above": 1, "below": -1}.get(mentions[0].part)
    if not step or field.role is Role.PRICE:
        return bound
    values = [float(each) for each in scope.town.values(scope.domain.key, field.key)]
    return step * min(required([step * each for each in values if step * each > step * bound]))


def _wish(scope: Scope, mentions: Mentions) -> list[Meant]:
    if not scope.field:
        return _unheld(False, scope, mentions)
    constraint, used = _constraint(scope, mentions)
    return [Meant(c.Constrain(scope.domain.key, scope.field.key, required(constraint)), used)]


def _exclude(scope: Scope, mentions: Mentions) -> list[Meant]:
    if not scope.field:
        return _unheld(False, scope, _parts(mentions, WHOLE))
    wanted, used = _constraint(scope, mentions)
    if not isinstance(wanted, OneOf) or "" in wanted.values:
        raise UnfitError
    is_flag = scope.field.kind is Kind.FLAG
    constraint = exactly(NO if wanted.values == (YES,) else YES) if is_flag else NoneOf(wanted.values)
    return [Meant(c.Constrain(scope.domain.key, scope.field.key, constraint), used)]


def _anything(scope: Scope, mentions: Mentions) -> list[Meant]:
    if not scope.field:
        return [Meant(c.Signal.REMARK)]
    return [Meant(c.Constrain(scope.domain.key, scope.field.key, Anything()))]


def _anything_asked(scope: Scope, mentions: Mentions) -> list[Meant]:
    fields = required(scope.context.said[-1].fields)
    return [Meant(c.Constrain(scope.domain.key, key, Anything())) for key in fields]


def _ask(scope: Scope, mentions: Mentions) -> list[Meant]:
    if not scope.field:
        return _unheld(True, scope, mentions)
    whether, used = (None, ()) if scope.field.kind is Kind.FLAG else _constraint(scope, mentions)
    required(all(each.value is not None for each in used))
    return [Meant(c.Ask(scope.domain.key, scope.field.key, whether), used)]


def _open(is_question: bool, scope: Scope, mentions: Mentions) -> list[Meant]:
    if not scope.field:
        return _unheld(is_question, scope, mentions)
    now = scope.context.now
    time = f"{now:%H:%M}" if _parts(mentions, "now") else _first(mentions, "time")
    constraint = OpenAt(_first(mentions, "date") or f"{now:%Y-%m-%d}", time)
    kind = c.Ask if is_question else c.Constrain
    return [
        Meant(
            kind(scope.domain.key, scope.field.key, constraint),
            _parts(mentions, "date") + _parts(mentions, "time", "now"),
        )
    ]


def _sort(is_descending: bool, is_relative: bool, scope: Scope, mentions: Mentions) -> list[Meant]:
    if not scope.field:
        return _unheld(False, scope, mentions)
    return [Meant(c.Sort(scope.domain.key, scope.field.key, is_descending, is_relative))]


def _name(scope: Scope, mentions: Mentions) -> list[Meant]:
    [name] = _parts(mentions, "name", "row")
    row = scope.town.row(str(name.value)) if name.part == "row" else None
    constraint = exactly(row.name if row else _value(name))
    return [Meant(c.Constrain(scope.domain.key, required(scope.domain.name).key, constraint), [name])]


def _near(is_question: bool, scope: Scope, mentions: Mentions) -> list[Meant]:
    command = c.Near(scope.domain.key, _first(mentions, "row"), _first(mentions, "source"), is_question)
    return [Meant(command, _parts(mentions, "row"))]


def _rows(scope: Scope, mentions: Mentions) -> tuple[tuple[str, ...], Mentions]:
    listed, used = scope.context.listed, _parts(mentions, "row", "position")
    keys = []
    for each in used:
        indexes = [] if each.part == "row" else _indexes(each, len(listed))
        keys += [listed[index].key for index in indexes] or [str(each.value)]
    required(len(set(keys)) == len(keys))
    return tuple(keys), used


def _indexes(position: Mention, count: int) -> list[int]:
    if position.value == "middle":
        required(count == 3)
        return [1]
    indexes = [int(each) for each in str(position.value).split(",")]
    required(all(-count <= each < count for each in indexes))
    return indexes


def _pick(scope: Scope, mentions: Mentions) -> list[Meant]:
    [key], used = _rows(scope, mentions)
    return [Meant(c.Pick(scope.domain.key, key), used)]


def _compare(scope: Scope, mentions: Mentions) -> list[Meant]:
    keys, used = _rows(scope, mentions)
    return [Meant(c.Compare(scope.domain.key, keys), used)]


def _reading(scope: Scope, mentions: Mentions) -> list[Meant]:
    question, used = scope.context.said[-1], _parts(mentions, "position")
    text = question.texts[_indexes(used[0], len(question.texts))[0]]
    if question.fields:
        return [Meant(c.Constrain(scope.domain.key, question.fields[0], exactly(text)), used)]
    return [Meant(c.Seek(text.replace(" ", "_")))]


# Booking


def _key(scope: Scope, role: Role) -> str:
    is_searched = scope.domain.shape is Shape.TIMETABLE and not scope.domain.detail_for(role)
    return required(scope.domain.field_for(role) if is_searched else scope.domain.detail_for(role)).key


def _give(scope: Scope, mentions: Mentions) -> list[Meant]:
    """A detail; or for a timetable, the constraint that takes its place."""
    meant = []
    for mention in _parts(mentions, *_ROLES):
        role, value = _ROLES[mention.part], str(_value(mention))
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
    constraint = Between(_first(mentions, "low"), _first(mentions, "high"))
    required(not (constraint.low and constraint.high) or str(constraint.low) < str(constraint.high))
    field = required(scope.domain.field_for(role))
    return [
        Meant(
            c.Constrain(scope.domain.key, field.key, constraint),
            _parts(mentions, "low") + _parts(mentions, "high"),
        )
    ]


def _days(kind: type[OneOf | NoneOf], scope: Scope, mentions: Mentions) -> list[Meant]:
    days = _parts(mentions, "date")
    required(len({each.value for each in days}) == len(days))
    field = required(scope.domain.field_for(Role.DATE))
    return [Meant(c.Constrain(scope.domain.key, field.key, kind(tuple(map(_value, days)))), days)]


def _shift(sign: int, scope: Scope, mentions: Mentions) -> list[Meant]:
    [mention] = _parts(mentions, *_ROLES)
    role = _ROLES[mention.part]
    if role is Role.TIME and scope.domain.shape is not Shape.VENUES:
        role = Role.DEPARTS
    return [Meant(c.Shift(scope.domain.key, _key(scope, role), sign * int(_value(mention))), [mention])]


def _refer(scope: Scope, mentions: Mentions) -> list[Meant]:
    """The words quoted as `same=ROLE` say what to take."""
    roles = [_ROLES[role] for each in _parts(mentions, "same") for role in str(each.value).split(",")]
    keys = [required(scope.domain.detail_for(role) or scope.domain.field_for(role)).key for role in roles]
    return [Meant(c.Refer(scope.domain.key, key, _first(mentions, "source"))) for key in keys]


def _alternative(scope: Scope, mentions: Mentions) -> list[Meant]:
    options = scope.context.said[-1].alternatives
    [(key, value)] = options[_indexes(_parts(mentions, "position")[0], len(options))[0]].items()
    return [Meant(c.Give(scope.domain.key, key, value))]


def _act_on(kind: type[c.Change | c.Cancel | c.Show], scope: Scope, mentions: Mentions) -> list[Meant]:
    booked = _parts(mentions, "booked")
    says_kind = _parts(mentions, "kind") or (booked and scope.has_telling_unit)
    position = _first(mentions, "position")
    required(position != "middle")
    which = c.Which(
        domain=scope.domain.key if says_kind else None,
        name=_first(mentions, "name"),
        date=_first(mentions, "date"),
        time=_first(mentions, "time"),
        reference=_first(mentions, "reference"),
        position=None if position is None else int(position),
        is_all=bool(_parts(mentions, "all")),
    )
    parts = ("name", "date", "time", "reference", "position")
    return [Meant(kind(which), [each for part in parts for each in _parts(mentions, part)])]


def _act_as_asked(scope: Scope, mentions: Mentions) -> list[Meant]:
    return _act_on(c.Cancel if scope.context.said[-1].texts == ("cancel",) else c.Change, scope, mentions)


def _wrong_weekday(scope: Scope, mentions: Mentions) -> list[Meant]:
    _key(scope, Role.DATE)
    return [
        Meant(c.WrongWeekday(scope.domain.key, required(_first(mentions, "date"))), _parts(mentions, "date"))
    ]


def _plain(command: Callable[[str], c.Command]) -> Meaning:
    return lambda scope, mentions: [Meant(command(scope.domain.key))]


def _signal(signal: c.Signal) -> Meaning:
    return lambda scope, mentions: [Meant(signal)]


MEANINGS: dict[str, Meaning] = {
    **{signal.name: _signal(signal) for signal in c.Signal},
    **{how.value: _plain(partial(c.Browse, how=how)) for how in c.Browsing},
    "nothing": lambda scope, mentions: [],
    "seek": _plain(c.Seek),
    "wish": _wish,
    "exclude": _exclude,
    "anything": _anything,
    "anything_asked": _anything_asked,
    "ask": _ask,
    "describe": _plain(c.Ask),
    "open": partial(_open, False),
    "ask_open": partial(_open, True),
    "lowest": partial(_sort, False, False),
    "highest": partial(_sort, True, False),
    "lower": partial(_sort, False, True),
    "higher": partial(_sort, True, True),
    "name": _name,
    "near": partial(_near, False),
    "how_far": partial(_near, True),
    "pick": _pick,
    "compare": _compare,
    "reading": _reading,
    "unheld_wish": partial(_unheld, False),
    "unheld_question": partial(_unheld, True),
    "town_question": partial(_unheld, True, is_placed=False),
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
    "book": _plain(c.Book),
    "book_instead": _plain(partial(c.Book, is_instead=True)),
    "book_return": _plain(partial(c.Book, is_return=True)),
    "change": partial(_act_on, c.Change),
    "cancel": partial(_act_on, c.Cancel),
    "show": partial(_act_on, c.Show),
    "act_as_asked": _act_as_asked,
}
