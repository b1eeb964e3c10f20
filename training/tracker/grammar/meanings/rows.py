"""Seeking, naming, picking and comparing rows."""

from functools import partial

from service.dialogue import commands as c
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


def _seek_stand_in(scope: Scope, mentions: Mentions) -> list[Meant]:
    keys = scope.stand_ins
    return [Meant(c.Seek(keys[0]) if len(keys) == 1 else c.Ambiguous(None, None, keys))]


def _name(scope: Scope, mentions: Mentions) -> list[Meant]:
    [name] = parts(mentions, "name", "row")
    row = scope.town.row(str(name.value)) if name.part == "row" else None
    constraint = exactly(row.name if row else value_of(name))
    return [Meant(c.Constrain(scope.domain.key, required(scope.domain.name).key, constraint), [name])]


def _near(is_question: bool, scope: Scope, mentions: Mentions) -> list[Meant]:
    command = c.Near(scope.domain.key, first(mentions, "row"), first(mentions, "source"), is_question)
    return [Meant(command, parts(mentions, "row"))]


def _rows(scope: Scope, mentions: Mentions) -> tuple[tuple[str, ...], Mentions]:
    listed, used = scope.context.listed, parts(mentions, "row", "position")
    keys = []
    for each in used:
        indexes = [] if each.part == "row" else indexes_of(each, len(listed))
        keys += [listed[index].key for index in indexes] or [str(each.value)]
    required(len(set(keys)) == len(keys))
    return tuple(keys), used


def _pick(scope: Scope, mentions: Mentions) -> list[Meant]:
    [key], used = _rows(scope, mentions)
    return [Meant(c.Pick(scope.domain.key, key), used)]


def _compare(scope: Scope, mentions: Mentions) -> list[Meant]:
    keys, used = _rows(scope, mentions)
    return [Meant(c.Compare(scope.domain.key, keys), used)]


def _reading(scope: Scope, mentions: Mentions) -> list[Meant]:
    question, used = scope.context.said[-1], parts(mentions, "position", "reading")
    text = question.texts[indexes_of(used[0], len(question.texts))[0]]
    if question.fields:
        said = parts(mentions, "reading")
        return [Meant(c.Constrain(scope.domain.key, question.fields[0], exactly(text)), said)]
    return [Meant(c.Seek(text))]


MEANINGS: dict[str, Meaning] = {
    **{how.value: plain(partial(c.Browse, how=how)) for how in c.Browsing},
    "seek": plain(c.Seek),
    "seek_stand_in": _seek_stand_in,
    "describe": plain(c.Ask),
    "name": _name,
    "near": partial(_near, False),
    "how_far": partial(_near, True),
    "pick": _pick,
    "compare": _compare,
    "reading": _reading,
}
