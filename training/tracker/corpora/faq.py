"""DSTC9's questions about Cambridge's venues, few of which its tables can answer."""

import re
import zlib
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import msgspec
from rapidfuzz import process

from service.database import FaqEntry, Row, Town
from service.dialogue.acts import Act, Move
from service.dialogue.commands import Ask, Constrain, Signal, Unheld
from service.schema.constraints import exactly
from training.data.outside import Outside
from training.tracker.corpora import contexts, cues
from training.tracker.corpora.labels import Labels
from training.tracker.example import Example

_HELD_OUT = 5  # one venue in so many
_SAME_NAME = 90
# Words that a field may answer, where the domain has it.
_FIELD_CUES = {
    "parking": r"\bpark",
    "internet": r"wi-? ?fi|internet",
    "pricerange": r"price|expensive|cheap|afford",
    "address": r"address|located|where is|where are you",
    "area": r"\bwhat (?:area|part)",
    "phone": r"phone|contact",
    "food": r"cuisine|(?:type|kind|sort)s? of (?:food|restaurant)|what food",
    "stars": r"\bstars?\b|rating",
    "openhours": r"hours|\bopen\b|\bclos(?:e|ing)\b",
}
_BOOKING = re.compile(r"\bbook|reserv|cancel")
_HAS_IT = re.compile(
    r"(?:is|are|do|does|will) (?!.*(?:free|cost|fee|charge|pay|secure|street|valet|reserv|room|disab))"
)


class _Document(msgspec.Struct):
    title: str
    body: str


class _Entity(msgspec.Struct):
    name: str | None
    docs: dict[str, _Document]


class Question(NamedTuple):
    id: str  # domain/entity/document
    row: Row | None  # None for the trains and taxis
    entry: FaqEntry

    @property
    def name_span(self) -> tuple[int, int] | None:
        name = re.escape(self.entry.name.lower().removeprefix("the "))
        found = re.search(rf"\b{name}\b", cues.lowered(self.entry.question))
        return found.span() if found else None

    @property
    def wording(self) -> str:
        """The same whichever venue it names."""
        start, end = self.name_span or (0, 0)
        return " ".join(re.findall(r"\w+", (self.entry.question[:start] + self.entry.question[end:]).lower()))

    def touches(self, town: Town) -> list[str]:
        """The fields that may answer it."""
        fields = town.schema[self.row.domain].fields if self.row else {}
        return [key for key, cue in _FIELD_CUES.items() if key in fields and re.search(cue, self.wording)]


def questions(outside: Outside, town: Town) -> Iterator[Question]:
    for domain, entities in outside.read("faq/knowledge.json", dict[str, dict[str, _Entity]]).items():
        rows = {row.name.lower(): row for row in town.rows(domain)} if len(entities) > 1 else {}
        for number, entity in entities.items():
            match = process.extractOne((entity.name or "").lower(), list(rows), score_cutoff=_SAME_NAME)
            row = rows[match[0]] if match else None
            for key, document in entity.docs.items() if row or not rows else ():
                entry = FaqEntry(row.name if row else "", document.title.strip(), document.body.strip())
                yield Question(f"{domain}/{number}/{key}", row, entry)


def about_venues(outside: Outside, town: Town, *, held_out: bool) -> list[Question]:
    """Held out are a fifth of the venues, less each question whose wording the others have too."""
    parts: dict[bool, list[Question]] = {False: [], True: []}
    for question in questions(outside, town):
        if question.row and not _BOOKING.search(question.wording):
            parts[is_held_out(question.row)].append(question)
    seen = {question.wording for question in parts[False]}
    return [each for each in parts[held_out] if not held_out or each.wording not in seen]


def is_held_out(row: Row) -> bool:
    return zlib.crc32(row.name.lower().encode()) % _HELD_OUT == 0


def examples(outside: Outside, town: Town, split: str, random: Random) -> Iterator[Example]:
    chosen = about_venues(outside, town, held_out=split != "train")
    for question in random.sample(chosen, len(chosen)):
        assert question.row
        row, text, fields = question.row, question.entry.question, question.touches(town)
        moments = [contexts.offered(town, row, Act(Move.ASK_BOOK, row.domain)), contexts.offered(town, row)]
        moments += [contexts.read_back(town, row), contexts.booked(town, row)]
        labels = Labels(town, random.choice(moments), text)
        if span := question.name_span:
            labels.add(Constrain(row.domain, "name", exactly(row.name)), span)
        elif row.name.lower().removeprefix("the ")[:4] in text.lower():
            labels.doubt((row.domain, "name"))
        start, end = cues.sentence_around(text, len(text.rstrip("?. ")))
        if start:
            labels.doubt(Signal.GREET, Signal.REMARK, Unheld)
        if not fields:
            labels.add(Unheld(row.domain, text[start:end], is_question=True), (start, end))
        elif fields in (["parking"], ["internet"]) and _HAS_IT.match(question.wording):
            labels.add(Ask(row.domain, fields[0]))
        else:
            continue
        yield labels.example()
