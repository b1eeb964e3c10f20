"""The check. It follows a reply token by token, and lets through only what keeps it true to its plan.

A sentence opens with its act's tag, and holds only that act's placeholders and its move's words. Nothing
is said twice, and no act is left until all that it owes is said. That takes no grammar of English.
"""

from collections.abc import Iterable
from typing import NamedTuple

from service.wording.fluency import NOUN, is_cut_short, is_fluent
from service.wording.script import Option, Part, Route, Script
from service.wording.usages import STOPS

MOST_EXTRAS = 2  # that one act speaks of, besides its noun
_OUTSIDE = -1


class WrittenToken(NamedTuple):
    token: str
    part: Part
    option: Option | None = None  # unless the token is a tag or a free word


class Progress(NamedTuple):
    """How far a reply has got."""

    routes: tuple[Route, ...]  # the ways in which it may go on after this act
    part: Part | None = None
    said: int = 0  # of the part's topics
    said_before: int = 0  # this sentence
    length: int = _OUTSIDE  # of this sentence
    steps: tuple[WrittenToken, ...] = ()

    @property
    def is_between_sentences(self) -> bool:
        return self.length == _OUTSIDE

    @property
    def can_leave(self) -> bool:
        """Whether the act is complete."""
        return self.is_between_sentences and (
            not self.part or self.part.owed & self.said in self.part.versions
        )

    @property
    def can_end(self) -> bool:
        return self.can_leave and () in self.routes

    @property
    def must_end(self) -> bool:
        """Whether nothing more can be said, so that a network need not be asked."""
        return self.can_leave and self.routes == ((),) and not self._has_more()

    def is_level_with(self, other: "Progress") -> bool:
        """Whether both have the same left to say."""
        return self.part is other.part and self.said == other.said

    def options(self, token: str) -> list[Option]:
        """What a placeholder or a set phrase can mean here, with what is owed first."""
        part = self.part
        if part is None or self.length == _OUTSIDE or token not in part.options:
            return []
        spent = self.said | self._barred(part)
        return [each for each in part.options[token] if not each.says & spent]

    def after(self, token: str, option: Option | None = None) -> "Progress | None":
        """None if the token may not come next. `option` is a pointer's choice among `options(token)`."""
        routes, part, said, said_before, length, steps = self
        if part is None or length == _OUTSIDE:
            return self._opened(token)
        if is_cut_short(self, token) or (NOUN in part.options and not is_fluent(self, token)):
            return None
        if options := self.options(token):
            option = option or options[0]
            return Progress(
                routes,
                part,
                said | option.says,
                said_before,
                length + 1,
                (*steps, WrittenToken(token, part, option)),
            )
        if token not in part.words.free_words or token == steps[-1].token:
            return None
        if token in STOPS and not self._can_stop(part):
            return None
        length = _OUTSIDE if token in STOPS else length + 1
        return Progress(routes, part, said, said_before, length, (*steps, WrittenToken(token, part)))

    def following(self, tokens: Iterable[str]) -> "Progress | None":
        progress: Progress | None = self
        for token in tokens:
            if progress is None:
                break
            progress = progress.after(token)
        return progress

    def _opened(self, token: str) -> "Progress | None":
        part = self.part
        if part and token == part.tag:
            if not self._has_more():
                return None
            return self._replace(
                said_before=self.said, length=0, steps=(*self.steps, WrittenToken(token, part))
            )
        part = next((route[0] for route in self.routes if route and route[0].tag == token), None)
        if part is None or not self.can_leave:
            return None
        routes = tuple(route[1:] for route in self.routes if route and route[0] is part)
        return Progress(routes, part, 0, 0, 0, (*self.steps, WrittenToken(token, part)))

    def _has_more(self) -> bool:
        part = self.part
        return bool(part and (part.owed | part.extras) & ~(self.said | self._barred(part)))

    def _barred(self, part: Part) -> int:
        counted = part.extras & ~sum(option.says for option in part.options.get(NOUN, ()))
        return counted if (self.said & counted).bit_count() >= MOST_EXTRAS else 0

    def _can_stop(self, part: Part) -> bool:
        substance = part.owed | part.extras
        has_news = bool(self.said & ~self.said_before & substance) or not substance
        return self.length > 0 and has_news and not part.opening & ~self.said


def start(script: Script) -> Progress:
    return Progress(script.routes)


def check(script: Script, tokens: Iterable[str]) -> Progress | None:
    """The whole reply, if it is true to the plan and says all that is owed."""
    progress = start(script).following(tokens)
    return progress if progress and progress.can_end else None
