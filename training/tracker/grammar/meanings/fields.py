"""Wishes and questions about a field, which are unheld where the town lacks it."""

from functools import partial

from service.dialogue import commands as c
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
)
from service.schema.constraints import exactly
from training.tracker.grammar.meanings.mentions import WHOLE, Meaning, Mentions, first, parts, value_of
from training.tracker.grammar.scope import Meant, Scope, UnfitError, required


def _unheld(is_question: bool, scope: Scope, mentions: Mentions, *, is_placed: bool = True) -> list[Meant]:
    """A wish is quoted by its marked words, if it has any; a question, whole."""
    marked = parts(mentions, "quoted") or ([] if is_question else parts(mentions, "words")[-1:])
    command = c.Unheld(scope.domain.key if is_placed else None, "", is_question)
    return [Meant(command, marked or parts(mentions, WHOLE))]


def _constraint(scope: Scope, mentions: Mentions) -> tuple[Constraint | None, Mentions]:
    topic = required(scope.topic)
    if topic.kind is Kind.FLAG:
        return exactly(topic.wanted), parts(mentions, "words")[-1:]
    if values := parts(mentions, "value"):
        required(len({each.value for each in values}) == len(values))
        if topic.kind is Kind.NUMBER and topic.role is Role.PRICE:
            return Between(high=values[0].value), values[:1]
        return OneOf(tuple(map(value_of, values))), values
    if ranks := parts(mentions, "rank"):
        required(topic.is_ranked)
        return exactly(list(topic.aliases)[int(value_of(ranks[0]))]), ranks
    low, high = parts(mentions, "low", "above"), parts(mentions, "high", "below")
    if not low and not high:
        return None, ()
    required(not (low and high) or float(value_of(low[0])) < float(value_of(high[0])))
    return Between(_bound(scope, low), _bound(scope, high)), low + high


def _bound(scope: Scope, mentions: Mentions) -> float | None:
    """A strict one moves to the next value that the town has. People who say "under £20" will pay £20."""
    if not mentions:
        return None
    field, bound = required(scope.field), float(value_of(mentions[0]))
    step = {"above": 1, "below": -1}.get(mentions[0].part)
    if not step or field.role is Role.PRICE:
        return bound
    values = [float(each) for each in scope.town.values(scope.domain.key, field.key)]
    return step * min(required([step * each for each in values if step * each > step * bound]))


def _wish(scope: Scope, mentions: Mentions) -> list[Meant]:
    if not scope.field:
        return _unheld(False, scope, mentions)
    if rank := first(mentions, "rank"):  # "money is tight" names no value, and leans to one end
        return _sort(rank == "-1", False, scope, mentions)
    constraint, used = _constraint(scope, mentions)
    return [Meant(c.Constrain(scope.domain.key, scope.field.key, required(constraint)), used)]


def _exclude(scope: Scope, mentions: Mentions) -> list[Meant]:
    if not scope.field:
        return _unheld(False, scope, parts(mentions, WHOLE))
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
    words = parts(mentions, "quoted") or parts(mentions, "words")[-1:] or parts(mentions, WHOLE)
    return [Meant(c.Ask(scope.domain.key, scope.field.key, whether), used or words)]


def _open(is_question: bool, scope: Scope, mentions: Mentions) -> list[Meant]:
    if not scope.field:
        return _unheld(is_question, scope, mentions)
    now = scope.context.now
    time = f"{now:%H:%M}" if parts(mentions, "now") else first(mentions, "time")
    constraint = OpenAt(first(mentions, "date") or f"{now:%Y-%m-%d}", time)
    kind = c.Ask if is_question else c.Constrain
    return [
        Meant(
            kind(scope.domain.key, scope.field.key, constraint),
            parts(mentions, "date") + parts(mentions, "time", "now"),
        )
    ]


def _sort(is_descending: bool, is_relative: bool, scope: Scope, mentions: Mentions) -> list[Meant]:
    if not scope.field:
        return _unheld(False, scope, mentions)
    return [Meant(c.Sort(scope.domain.key, scope.field.key, is_descending, is_relative))]


MEANINGS: dict[str, Meaning] = {
    "wish": _wish,
    "exclude": _exclude,
    "anything": _anything,
    "anything_asked": _anything_asked,
    "ask": _ask,
    "open": partial(_open, False),
    "ask_open": partial(_open, True),
    "lowest": partial(_sort, False, False),
    "highest": partial(_sort, True, False),
    "lower": partial(_sort, False, True),
    "higher": partial(_sort, True, True),
    "unheld_wish": partial(_unheld, False),
    "unheld_question": partial(_unheld, True),
    "town_question": partial(_unheld, True, is_placed=False),
}
