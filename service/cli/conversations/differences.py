"""How an answer differs from what a step expects of it."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import UNSET
from msgspec.structs import asdict

from service.cli.conversations.script import ScriptedTurn

_NOT_FIELDS = ("say", "new_session", "says", "never_says", "does")


def differences(step: ScriptedTurn, answer: Mapping[str, Any]) -> Iterator[str]:
    text = answer["text"].casefold()
    yield from (f"the reply lacks “{words}”" for words in _each(step.says) if words.casefold() not in text)
    yield from (f"the reply has “{words}”" for words in _each(step.never_says) if words.casefold() in text)
    for move in _each(step.does):
        if move not in answer["does"]:
            yield f"does: expected {move}, got {', '.join(answer['does'])}"
    for key, expected in asdict(step).items():
        if key not in _NOT_FIELDS and expected is not UNSET:
            yield from _compare(key, expected, answer[key])


def _each(words: str | list[str]) -> list[str]:
    return [words] if isinstance(words, str) else words


def _compare(path: str, expected: Any, actual: Any) -> Iterator[str]:
    """A mapping need only have the keys that are expected, and a list must have just those items."""
    if expected and isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            yield from _compare(f"{path}.{key}", value, actual.get(key))
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, (item, found) in enumerate(zip(expected, actual, strict=True)):
            yield from _compare(f"{path}[{index + 1}]", item, found)
    elif expected != actual and not (isinstance(expected, str) and _fits(expected, actual)):
        yield f"{path}: expected {_shown(expected)}, got {_shown(actual)}"


def _fits(pattern: str, actual: Any) -> bool:
    """In any letter case, with `*` for any text. Only `null` fits what is absent."""
    if actual is None:
        return pattern == "null"
    wildcards = ".*".join(map(re.escape, pattern.split("*")))
    return re.fullmatch(wildcards, _shown(actual), re.IGNORECASE | re.DOTALL) is not None


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
