"""Regular expressions over tokens. Each token becomes one character, so `re` does the matching.

In a pattern, a lower-case word or a quoted mark is a token's key, `[a b]` is either of two, a word in
capitals is a class or a phrase that the module names, and `(day: ...)` is a named group. Every repeat has a
bound, which keeps the time linear in the length of a message.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from operator import attrgetter
from zoneinfo import ZoneInfo

from service.schema.calendar import WEEKDAYS
from service.understanding.context import Context
from service.understanding.marks.mark import Mark
from service.understanding.marks.tokens import Token, figures, spelt

Names = Mapping[str, str | set[str]]

_PART = re.compile(r'\((?P<group>\w+):|(?P<open>\((?!\?))|"(?P<mark>[^"]+)"|(?P<word>[a-zA-Z][\w\']*)|\s+')
_FIRST_SYMBOL = 0x80  # clear of all that means something to `re`
_OTHER = "_"
_SYMBOLS: dict[str, str] = {}  # filled as patterns are compiled, on import

_FIGURES = figures(0, 99) | {"#3", "#4", "#5", "#year"}
SHARED: Names = {
    "FIGURES": _FIGURES,
    "COUNT": _FIGURES | spelt(0, 99) | {"=many"},
    "AMOUNT": "COUNT (dot FIGURES)?",
    "UNKNOWN": _OTHER,  # a token that no pattern names
    "WEEKDAY": set(WEEKDAYS),
    "MERIDIEM": "[am pm]",
    # After one of these, a number is neither a day nor an hour.
    "COUNTED": "[people person persons guest guests adult adults child children kid kids friends others pax "
    "night day week month year minute star stars ticket tickets seat seats room rooms more mile miles km]",
    "STOP": '($ | ["." "," "!" "?" please thanks])',
}


class Grip(Enum):
    """How sure a form is of its words."""

    NONE = auto()
    SPAN = auto()  # shorter readings of the same family, inside it, are dropped
    ALL = auto()  # and no later family reads its words: the 9 of "9 May" is no number


@dataclass(slots=True)
class Scan:
    """A message as the families of patterns go through it, one after another."""

    text: str
    tokens: Sequence[Token]
    context: Context
    territory: str  # of the town's locale
    zone: ZoneInfo
    is_date_asked: bool
    has_events: bool = False  # whether the town has any
    symbols: str = ""

    def __post_init__(self) -> None:
        self.symbols = "".join([_SYMBOLS.get(token.key, _OTHER) for token in self.tokens])

    @property
    def has_history(self) -> bool:
        """Whether the conversation may hold a date or a time for "later" to count from."""
        return bool(self.context.details or self.context.constraints or self.context.bookings)

    def keys_in(self, start: int, end: int) -> list[str]:
        """Of the tokens that start within these characters."""
        return [token.key for token in self.tokens[self.index(start) : self.index(end)]]

    def key_before(self, start: int) -> str:
        index = self.index(start)
        return self.tokens[index - 1].key if index else ""

    def index(self, start: int) -> int:
        """Of the first token that starts at or after this character."""
        return bisect_left(self.tokens, start, key=attrgetter("start"))

    def claim(self, start: int, end: int) -> None:
        """Hides these tokens from every later pattern."""
        self.symbols = self.symbols[:start] + _OTHER * (end - start) + self.symbols[end:]


@dataclass(slots=True)
class Hit:
    """Where a pattern matched."""

    message: Scan
    match: re.Match[str]

    @property
    def span(self) -> tuple[int, int]:
        tokens = self.message.tokens
        return tokens[self.match.start()].start, tokens[self.match.end() - 1].end

    def tokens(self, group: str | int = 0) -> Sequence[Token]:
        """None if the group took no part, or the pattern has no such group."""
        if group and group not in self.match.re.groupindex:
            return ()
        start, end = self.match.span(group)
        return self.message.tokens[start:end]

    def words(self, group: str | int = 0) -> list[str]:
        return [token.key for token in self.tokens(group)]

    def key(self, group: str) -> str:
        return " ".join(self.words(group))

    def value(self, group: str | int = 0, default: int = 0) -> int:
        """The first number in the group."""
        return next((token.value for token in self.tokens(group) if token.value is not None), default)


Reader = Callable[[Hit], Mark | None]
"""Gives None where the words are not of its form after all, and `impossible` where they are but cannot be."""


def impossible(hit: Hit) -> Mark:
    """Holds the words of "31 February", so that no part of them is read as something else."""
    return Mark(*hit.span)


class Family:
    """Forms of one kind of value. Of two that match the same words, the first wins."""

    def __init__(self, names: Names, *forms: tuple[Grip, str, Reader]) -> None:
        self._forms = [(grip, compile_pattern(pattern, names), read) for grip, pattern, read in forms]

    def find(self, message: Scan) -> list[Mark]:
        found = [
            (match.span(), grip, mark)
            for grip, pattern, read in self._forms
            if pattern.search(message.symbols)
            for match in _overlapping(pattern, message.symbols)
            if (mark := read(Hit(message, match)))
        ]
        marks, held = [], 0
        for (start, end), grip, mark in sorted(found, key=lambda each: (each[0][0], -each[0][1])):
            if end <= held:
                continue
            if type(mark) is not Mark:
                marks.append(mark)
            if grip is not Grip.NONE:
                held = end
            if grip is Grip.ALL:
                message.claim(start, end)
        return list(dict.fromkeys(marks))


def compile_pattern(pattern: str, names: Names) -> re.Pattern[str]:
    return re.compile(_expand(pattern, {**SHARED, **names}))


def _expand(pattern: str, names: Names) -> str:
    def replace(part: re.Match[str]) -> str:
        key = part["mark"] or part["word"]
        if not key:
            return f"(?P<{part['group']}>" if part["group"] else "(?:" if part["open"] else ""
        if not key.isupper():
            return _symbols([key])
        named = names[key]
        return f"(?:{_expand(named, names)})" if isinstance(named, str) else f"[{_symbols(sorted(named))}]"

    return _PART.sub(replace, pattern)


def _symbols(keys: Iterable[str]) -> str:
    return "".join(_SYMBOLS.setdefault(key, chr(_FIRST_SYMBOL + len(_SYMBOLS))) for key in keys)


def _overlapping(pattern: re.Pattern[str], symbols: str) -> Iterator[re.Match[str]]:
    start = 0
    while match := pattern.search(symbols, start):
        yield match
        start = match.start() + 1
