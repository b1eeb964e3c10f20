"""Reads phrasings: `(a|b)`, `[optional]`, `<rule>`, `{slot:part}`, and words quoted in backticks."""

import re
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal, NamedTuple

Split = Literal["train", "dev", "all"]

_TOKEN = re.compile(r"<\w+>|\{[\w:]+\}|`\w+=\S* |[()\[\]|`]|[^<{()\[\]|`]+|.")


class Choice(NamedTuple):
    options: tuple["Phrasing", ...]


class Call(NamedTuple):
    rule: str


class Slot(NamedTuple):
    name: str
    part: str = ""  # what its value is to the rule, if not the slot's usual part


class Quote(NamedTuple):
    phrasing: "Phrasing"
    part: str
    value: str


Phrasing = tuple[str | Choice | Call | Slot | Quote, ...]


@cache
def parse(line: str) -> Phrasing:
    """The whole line may be alternatives, with no brackets around them."""
    try:
        return _alternatives(iter([*_TOKEN.findall(line), ""]), closer="")
    except ValueError as error:
        raise ValueError(f"{error} in {line!r}") from None


def _alternatives(tokens: Iterator[str], closer: str) -> Phrasing:
    options: list[list[str | Choice | Call | Slot | Quote]] = [[]]
    while (token := next(tokens)) != closer:
        nodes = options[-1]
        if token in ("", ")", "]", "<", "{"):
            raise ValueError(f"Unmatched {token or closer}")
        if token == "|":
            options.append([])
        elif token == "(":
            nodes += _alternatives(tokens, ")")
        elif token == "[":
            nodes.append(Choice((_alternatives(tokens, "]"), ())))
        elif token[0] == "`":
            part, _, value = token[1:].strip().partition("=")
            nodes.append(Quote(_alternatives(tokens, "`"), part or "words", value))
        elif token[0] == "<":
            nodes.append(Call(token[1:-1]))
        elif token[0] == "{":
            nodes.append(Slot(*token[1:-1].split(":")))
        else:
            nodes.append(token)
    return tuple(options[0]) if len(options) == 1 else (Choice(tuple(map(tuple, options))),)


def held_out(texts: Iterable[str]) -> set[str]:
    """A tenth of them, chosen by hash so that the order of a file does not matter."""
    ranked = sorted(texts, key=lambda text: zlib.crc32(text.encode()))
    return set(ranked[: (len(ranked) + 2) // 10])
