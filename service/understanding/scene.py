"""A message as the network meets it: its tokens, its marks, and the conversation around it."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

from tokenizers import Encoding

from service.database import Town
from service.schema import Field, Kind, Role
from service.understanding.context import Context
from service.understanding.features import TOKEN
from service.understanding.marks import Mark, Meaning, Term

Span = tuple[int, int]
"""Characters of the text, from the first to one past the last."""

MOST_TOKENS = 64  # that are read together, with the two that open and close them

_BREAK = re.compile(r"[?!]+|\w{3}\.(?= )")  # "St." and "p.m." end no sentence
_CLAUSE_END = re.compile(r"[.,;!?] | and |(?<!thing)(?<!where) but ")
_JOINT = re.compile(r"[,.;!?] (?:and |also |but )*| (?:and|but) (?:also )?", re.IGNORECASE)
_OR = re.compile(r"\bn?or\b")
_NEGATION = re.compile(
    r"\b(?:no|not|non|nothing|never|nowhere|neither|nor|without|avoid|cannot|except|other than|outside|away"
    r"|(?:any|every)\w+ but|hate|dislike|allergic|forget|skip|instead of|dont|cant|wont|isnt)\b"
    r"|(?<!would)n['\u2019]t\b|wouldn['\u2019]t(?! mind)"
)


class Scene:
    """A set of tokens is an integer, with a bit for each."""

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
        for mark in marks:
            self._note(mark)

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

    def sentence(self, span: Span) -> Span:
        """The sentences in which these characters lie."""
        breaks = [0, *(each.end() for each in _BREAK.finditer(self.text)), len(self.text)]
        return max(each for each in breaks if each <= span[0]), min(
            each for each in breaks if each >= span[1]
        )

    def clauses(self) -> list[Span]:
        return self.split(_JOINT, (0, len(self.text)))

    def split(self, joint: re.Pattern[str], span: Span) -> list[Span]:
        edges = [span[0], *(at for each in joint.finditer(self.text, *span) for at in each.span()), span[1]]
        return list(zip(edges[::2], edges[1::2], strict=True))

    def clause_before(self, start: int) -> str:
        """In lower case, as far back as the last comma, stop, "and" or "but"."""
        return _CLAUSE_END.split(self.text[:start].lower())[-1]

    def is_negated(self, start: int) -> bool:
        """Whether words before these may deny them. "Not Thai" is spent, unless an "or" carries it on."""
        clause = self.clause_before(start)
        values = (
            each for each in self.marks if isinstance(each, Term) and each.meanings[0].value is not None
        )
        spent = max((each.end for each in values if each.end < start), default=0)
        since = self.text[spent:start].lower()
        return bool(_NEGATION.search(clause if _OR.search(since) else min(clause, since, key=len)))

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
