"""A message as the network meets it: its tokens, its marks, and the conversation around it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from copy import copy
from typing import Self

from tokenizers import Encoding

from service.database import Town
from service.schema import Field, Kind, Role
from service.understanding.context import Context
from service.understanding.features import TOKEN
from service.understanding.marks import Mark, Meaning, Term

Span = tuple[int, int]
"""Characters of the text, from the first to one past the last."""

MOST_TOKENS = 96  # that are read together, with the two that open and close them


class Utterance:
    """Seen from one of its requests, which at first is all of it. A set of tokens has a bit for each."""

    def __init__(
        self, town: Town, context: Context, text: str, encoding: Encoding, marks: Sequence[Mark]
    ) -> None:
        self.town, self.context, self.text, self.marks = town, context, text, marks
        self.ids: list[int] = encoding.ids
        offsets = encoding.offsets[1:-1]
        self._starts, self._ends = [start for start, _ in offsets], [end for _, end in offsets]
        self._words: list[int | None] = encoding.word_ids
        self.token_flags = [0] * len(self.ids)
        # By domain and field, or by domain and None: the tokens that name it, and those that are its values.
        self.named: defaultdict[tuple[str, str | None], int] = defaultdict(int)
        self.valued: defaultdict[tuple[str, str | None], int] = defaultdict(int)
        self.request: Span = (0, len(text))
        self.request_tokens = (1 << len(self.ids)) - 1
        self.follows: Collection[str] = ()  # the domains of the request before
        for mark in marks:
            self._note(mark)

    def within(self, request: Span, follows: Collection[str]) -> Self:
        seen = copy(self)
        seen.request, seen.follows = request, follows
        seen.request_tokens = own = self.token_set(*request) | 1 | 1 << len(self.ids) - 1
        seen.named = defaultdict(int, {key: tokens & own for key, tokens in self.named.items()})
        seen.valued = defaultdict(int, {key: tokens & own for key, tokens in self.valued.items()})
        return seen

    def is_own(self, mark: Mark) -> bool:
        """Whether it lies in the request."""
        return overlap((mark.start, mark.end), self.request)

    @property
    def own_marks(self) -> list[Mark]:
        return list(filter(self.is_own, self.marks))

    def tokens(self, start: int, end: int) -> range:
        """Those that overlap these characters."""
        return range(bisect_right(self._ends, start) + 1, bisect_left(self._starts, end) + 1)

    def token_set(self, start: int, end: int) -> int:
        tokens = self.tokens(start, end)
        return ((1 << len(tokens)) - 1) << tokens.start

    def span(self, first: int, last: int) -> Span:
        """The characters of the whole words in which these tokens lie."""
        while self._words[first - 1] == self._words[first]:
            first -= 1
        while self._words[last + 1] == self._words[last]:
            last += 1
        return self._starts[first - 1], self._ends[last - 1]

    def words(self, span: Span) -> str:
        return self.text[span[0] : span[1]].strip(" ,.;:!?")

    def kind(self, meaning: Meaning) -> Kind | None:
        field = self._field(meaning)
        return field.kind if field else None

    def role(self, meaning: Meaning) -> Role | None:
        field = self._field(meaning)
        return field.role if field else None

    def _field(self, meaning: Meaning) -> Field | None:
        return self.town.schema[meaning.domain].fields.get(meaning.field or "")

    def _note(self, mark: Mark) -> None:
        flags = TOKEN(f"mark:{type(mark).__name__}")
        if isinstance(mark, Term):
            flags |= TOKEN(f"fit:{mark.fit}")
            tokens = self.token_set(mark.start, mark.end)
            for meaning in mark.meanings:
                if meaning.value is None:
                    self.named[meaning.domain, meaning.field] |= tokens
                    flags |= TOKEN("field_word" if meaning.field else "domain_word")
                else:
                    self.valued[meaning.domain, meaning.field] |= tokens
                    self.valued[meaning.domain, None] |= tokens
                    kind = self.kind(meaning)
                    flags |= TOKEN(
                        "name" if kind is Kind.NAME else "place" if kind is Kind.PLACE else "choice"
                    )
        for count, token in enumerate(self.tokens(mark.start, mark.end)):
            self.token_flags[token] |= flags if count else flags | TOKEN("starts")


def overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]
