"""Reads the values that a phrasing mentioned."""

from collections.abc import Callable, Sequence

from service.dialogue import commands as c
from service.schema import (
    Value,
)
from training.tracker.grammar.scope import Meant, Mention, Scope, required

Mentions = Sequence[Mention]
Meaning = Callable[[Scope, Mentions], list[Meant]]

WHOLE = "whole"  # the part of the mention that spans all of a rule's words


def parts(mentions: Mentions, *wanted: str) -> list[Mention]:
    return [each for each in mentions if each.part in wanted]


def value_of(mention: Mention) -> Value:
    """Words that stand for themselves are filled in once the text is final."""
    return "" if mention.value is None else mention.value


def first(mentions: Mentions, part: str) -> str | None:
    return next((str(value_of(each)) for each in mentions if each.part == part), None)


def indexes_of(position: Mention, count: int) -> list[int]:
    if position.value == "middle":
        required(count == 3)
        return [1]
    indexes = [int(each) for each in str(position.value).split(",")]
    required(all(-count <= each < count for each in indexes))
    return indexes


def plain(command: Callable[[str], c.Command]) -> Meaning:
    return lambda scope, mentions: [Meant(command(scope.domain.key))]
