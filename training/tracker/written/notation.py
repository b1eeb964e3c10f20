"""Parses the lines of the written corpus."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from training.tracker.grammar.entries import load_catalogue

ANY = "any"
VERBS = frozenset(
    (
        *("not", "any", "min", "max", "over", "under", "all", "ask", "whether", "lowest", "highest", "lower"),
        *("higher", "than", "compare", "pick", "same", "plus", "minus", "wrong", "still", "which", "skip"),
        *("end", "wish", "question", "note", "aside"),
    )
)
_MARKED = re.compile(r"\[([^\[\]]+)\]\(([^()]+)\)")
_BRACES = re.compile(r"\{([^{}]*)\}")
_LABEL = re.compile(r"(?P<key>[\w+]*)(?:@(?P<source>\w+))?(?:=(?P<value>.+))?")


class NotationError(ValueError): ...


class Label(NamedTuple):
    verb: str  # empty for a plain value
    key: str
    value: str | None = None
    source: str | None = None
    is_shared: bool = False


class Piece(NamedTuple):
    text: str
    labels: tuple[Label, ...] = ()


class WrittenRequest(NamedTuple):
    pieces: tuple[Piece, ...]
    domain: str | None  # as its braces name it
    acts: frozenset[str]

    @property
    def labels(self) -> list[Label]:
        return [label for piece in self.pieces for label in piece.labels]


class Step(NamedTuple):
    name: str
    domain: str | None
    keys: tuple[str, ...]


class Line(NamedTuple):
    place: str
    scene: tuple[Step, ...]
    requests: tuple[WrittenRequest, ...]

    def domains(self) -> list[str | None]:
        """That of each request."""
        return [each.domain or self.scene[-1].domain for each in self.requests]


def parse_lines(name: str, texts: Iterable[str]) -> Iterator[Line | NotationError]:
    scene: tuple[Step, ...] = ()
    for number, text in enumerate(map(str.strip, texts), 1):
        try:
            if text.startswith("@ "):
                scene = ()
                scene = tuple(map(_step, text[2:].split(";")))
            elif text and not text.startswith("# "):
                if not scene:
                    raise NotationError("it has no scene")
                yield Line(f"{name}:{number}", scene, tuple(map(_request, text.split("|"))))
        except NotationError as error:
            yield NotationError(f"{name}:{number}: {error}")


def _step(text: str) -> Step:
    name, *rest = text.split() or [""]
    if rest and not _is_domain(rest[0]):
        raise NotationError(f"no domain is called {rest[0]}")
    return Step(name, rest[0] if rest else None, tuple(rest[1:]))


def _is_domain(word: str) -> bool:
    return word == ANY or word in load_catalogue("all").entries


def _request(text: str) -> WrittenRequest:
    words = " ".join(_BRACES.findall(text)).replace(",", " ").split()
    parts = _MARKED.split(_BRACES.sub("", text).strip())
    pieces = [Piece(parts[0])]
    for marked, labels, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        pieces += [Piece(marked, tuple(map(_label, labels.split(",")))), Piece(after)]
    if any(set(piece.text) & set("[]{}") for piece in pieces) or not any(each.text for each in pieces):
        raise NotationError("a bracket is unmatched or nested, or a request is empty")
    domains = list(filter(_is_domain, words))
    if len(domains) > 1:
        raise NotationError("a request has one domain; part it with |")
    return WrittenRequest(tuple(pieces), next(iter(domains), None), frozenset(words) - set(domains))


def _label(text: str) -> Label:
    first, _, rest = text.replace("*", "").strip().partition(" ")
    verb, rest = (first, rest) if first in VERBS else ("", f"{first} {rest}".strip())
    if not (match := _LABEL.fullmatch(rest)):
        raise NotationError(f"cannot read the label ({text})")
    if match["source"] and not _is_domain(match["source"]):
        raise NotationError(f"no domain is called {match['source']}")
    return Label(verb, match["key"], match["value"], match["source"], "*" in text)
