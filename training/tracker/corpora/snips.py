"""Snips's orders for a table: parties in words, delays, and wishes that no table holds."""

import re
from collections.abc import Iterator
from random import Random

import msgspec

from service.database import Town
from service.dialogue.commands import Book, Constrain, Give, Near, Sort, Unheld
from service.schema.constraints import exactly
from service.understanding.context import Context
from training.data.outside import Outside
from training.tracker.corpora import cues, span_values
from training.tracker.corpora.contexts import NOW
from training.tracker.corpora.labels import Labels
from training.tracker.corpora.restaurants8k import DOMAIN
from training.tracker.example import Example, Span

_FIELD_OF = {"cuisine": "food", "restaurant_name": "name"}
_ORDER = re.compile(r"book|reserv|\btable|\bseat")
_DEV_SHARE = 20  # one in so many


class _Piece(msgspec.Struct):
    text: str
    entity: str = ""


class _Entry(msgspec.Struct):
    data: list[_Piece]


def examples(outside: Outside, town: Town, split: str, random: Random) -> Iterator[Example]:
    entries = outside.read("snips/train_BookRestaurant_full.json", dict[str, list[_Entry]])["BookRestaurant"]
    chosen = [entry for index, entry in enumerate(entries) if (index % _DEV_SHARE > 0) == (split == "train")]
    for entry in random.sample(chosen, len(chosen)):
        labels, start = Labels(town, Context(NOW), "".join(piece.text for piece in entry.data)), 0
        for piece in entry.data:
            _label(labels, piece, (start, start := start + len(piece.text)))
        order = _ORDER.search(cues.lowered(labels.text))
        labels.add(Book(DOMAIN), at=order.start()) if order else labels.doubt(Book)
        labels.seek(DOMAIN)
        yield labels.example()


def _label(labels: Labels, piece: _Piece, span: Span) -> None:
    words = piece.text.lower()
    if piece.entity in _FIELD_OF:
        field = _FIELD_OF[piece.entity]
        value = words if words in labels.town.values(DOMAIN, field) else piece.text
        labels.add(Constrain(DOMAIN, field, exactly(value)), span)
    elif piece.entity.startswith("party_size"):
        is_with = labels.text[: span[0]].endswith("with ")  # The speaker may or may not be among them.
        _give(labels, span, people=[] if is_with else span_values.parties(words, has_names=True))
    elif piece.entity == "timeRange":
        _give(labels, span, date=span_values.dates(words, NOW.date()), time=span_values.times(words, NOW))
    elif piece.entity == "facility":
        labels.add(Unheld(DOMAIN, piece.text, is_question=False), span)
    elif piece.entity and words != DOMAIN:
        # A dish, a kind of place or a far-off town may be a value that the town lacks, or a wish.
        is_food = piece.entity in ("served_dish", "restaurant_type")
        labels.doubt(
            Unheld, *([(DOMAIN, "food")] if is_food else [(DOMAIN, "area"), (DOMAIN, "name"), Near, Sort])
        )


def _give(labels: Labels, span: Span, **readings: list[str]) -> None:
    """The span gives one of these details. If it is not clear which, or what, they are all in doubt."""
    read = [(detail, values[0]) for detail, values in readings.items() if len(values) == 1]
    if read:
        labels.add(Give(DOMAIN, *read[-1]), span)
    if len(read) != 1:
        labels.doubt(*((DOMAIN, detail) for detail in readings))
