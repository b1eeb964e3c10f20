"""Words in two spellings: as the user reads them, and as a template with a placeholder for each value."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from service.text import placeholder, tokenize
from service.wording.english import article

_MARK = re.compile(r"[,;:()]")
_UNWRITTEN = re.compile(r"[“”-]")


class Phrase(NamedTuple):
    """Text only ever goes in, and is never read again, so a value that looks like a placeholder is safe."""

    text: str
    template: str


@lru_cache(4096)
def literal(text: str) -> Phrase:
    return Phrase(text, " ".join(tokenize(text)))


def slot(key: str, text: str) -> Phrase:
    return Phrase(text, placeholder(key))


def say(pattern: str, *parts: Phrase) -> Phrase:
    """`pattern` is the project's own, with `{}` for each part."""
    texts, templates = zip(*parts, strict=True)
    return Phrase(pattern.format(*texts), _as_template(pattern).format(*templates))


def joined(parts: Sequence[Phrase], separator: str = " ") -> Phrase:
    return say(separator.join(["{}"] * len(parts)), *parts)


def series(parts: Sequence[Phrase], conjunction: str = "and") -> Phrase:
    """As in "a, b and c"."""
    return (
        parts[0] if len(parts) == 1 else say(f"{{}} {conjunction} {{}}", joined(parts[:-1], ", "), parts[-1])
    )


def indefinite(noun: Phrase) -> Phrase:
    return say(f"{article(noun.text)} {{}}", noun)


def quoted(key: str, text: str) -> Phrase:
    return say("“{}”", slot(key, text))


@lru_cache(1024)
def _as_template(pattern: str) -> str:
    return _MARK.sub(r" \g<0> ", _UNWRITTEN.sub(" ", pattern.lower()))
