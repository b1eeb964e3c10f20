"""Restaurants-8k: terse answers about a table, with the question that they answer."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

import msgspec

from service.database import Row, Town
from service.dialogue.commands import (
    Ask,
    Book,
    Browse,
    Change,
    Constrain,
    Give,
    Seek,
    Signal,
    Unheld,
    Which,
    WrongWeekday,
)
from service.schema.calendar import WEEKDAYS, weekday
from service.schema.details import PERSON
from service.understanding.context import Context
from training.data.outside import Outside
from training.tracker.corpora import contexts, cues, span_values
from training.tracker.corpora.labels import EVERYTHING, Labels
from training.tracker.example import Example, Span

DOMAIN = "restaurant"
ABOUT_A_BOOKING = re.compile(
    r"cancel|ch[an]{2}ge|\bmove|amend|modif|\bedit|update|switch|resched|\bbooked|reserved"
    r"|\bmade\b|instead|\balter"
    r"|(?:\bmy|\bour|have a|had a|got a|\bthe) (?:\w+ )?(?:booking|reservation)"
)
_CHANGES = re.compile(r"ch[an]{2}ge|\bmove|amend|modify|update|switch|reschedule")
_PICKS_OUT = re.compile(
    r"from|name|under|cancel|possible|\bif\b|n't|\bnot\b|\bhow\b|\d|day\b|tomorrow|tonight"
)
_SEATING = re.compile(
    r"\b(?:like|want|prefer|need|book|sit|reserve)\b[^.?!]*?\b((?:in|out)(?:side|doors?)|al ?fresco"
    r"|(?:in|on|by) the (?:garden|terrace|patio|fresh air|sun|open air|window|balcony)|with parking)\b"
)
_DETAIL_OF = {"first_name": "person", "last_name": "person"}


class _Struct(msgspec.Struct, rename="camel", frozen=True): ...


class _Extent(_Struct, frozen=True):
    start_index: int = 0
    end_index: int = 0


class _Label(_Struct, frozen=True):
    slot: str
    value_span: _Extent


class _Input(_Struct, frozen=True):
    text: str = ""


class _Context(_Struct, frozen=True):
    requested_slots: tuple[str, ...] = ()


class _Entry(_Struct, frozen=True):
    user_input: _Input
    context: _Context = _Context()
    labels: tuple[_Label, ...] = ()


class Annotated(NamedTuple):
    text: str
    requested: tuple[str, ...]  # details
    spans: dict[str, Span]  # by detail

    def readings(self, detail: str) -> list[str]:
        start, end = self.spans[detail]
        words = self.text[start:end]
        if detail == "date":
            return span_values.dates(words, contexts.NOW.date())
        if detail == "time":
            return span_values.times(words, contexts.NOW, self.text[end:])
        return span_values.parties(words) if detail == "people" else [words.strip(" .,")]

    def context(self, town: Town, row: Row) -> Context:
        return contexts.asked(town, row, self.requested) if self.requested else contexts.offered(town, row)


def messages(outside: Outside, *, held_out: bool) -> Iterator[Annotated]:
    """A tenth is held out, by its text."""
    for entry in outside.read("restaurants8k/train_0.json", list[_Entry]):
        text, spans = entry.user_input.text, dict[str, Span]()
        if text and (zlib.crc32(text.encode()) % 10 == 0) == held_out:
            for label in sorted(entry.labels, key=lambda label: label.value_span.start_index):
                detail, extent = _DETAIL_OF.get(label.slot, label.slot), label.value_span
                is_surname = detail == "person" in spans and extent.start_index - spans[detail][1] <= 1
                spans[detail] = (spans[detail][0] if is_surname else extent.start_index, extent.end_index)
            requested = dict.fromkeys(_DETAIL_OF.get(slot, slot) for slot in entry.context.requested_slots)
            yield Annotated(text, tuple(requested), spans)


def taking_names(town: Town) -> Town:
    """The town's restaurants and hotels, where a table is booked in someone's name."""
    restaurant = replace(town.schema[DOMAIN], details={**town.schema[DOMAIN].details, PERSON.key: PERSON})
    return Town.of([restaurant, town.schema["hotel"]], [*town.rows(DOMAIN), *town.rows("hotel")])


def examples(outside: Outside, town: Town, split: str, random: Random) -> Iterator[Example]:
    town, chosen = taking_names(town), list(messages(outside, held_out=split != "train"))
    for message in random.sample(chosen, len(chosen)):
        if labels := _label(message, town, random.choice(town.rows(DOMAIN))):
            yield labels.example()


def _label(message: Annotated, town: Town, row: Row) -> Labels | None:
    """None for a message about an earlier booking, whose values may be the old ones or the new."""
    text = rest = cues.lowered(message.text)
    for start, end in message.spans.values():
        rest = rest[:start] + " " * (end - start) + rest[end:]
    labels = Labels(town, message.context(town, row), message.text)
    if ABOUT_A_BOOKING.search(text):
        order = _CHANGES.search(text)
        are_new = all(text[:start].endswith(("to ", "to the ")) for start, _ in message.spans.values())
        if not (order and are_new) or _PICKS_OUT.search(rest) or message.requested:
            return None
        labels = Labels(town, contexts.booked(town, row), message.text)
        labels.add(Change(Which(DOMAIN if "table" in text else None)), at=order.start())
    elif "n't" in text:
        return None
    elif not message.spans:
        labels.doubt(*(EVERYTHING - {Give} if not re.search(r"\d|night|day|noon", text) else EVERYTHING))
        _label_seating(labels)
        return labels if labels.commands else None
    elif (order := cues.BOOKS.search(text)) and not cues.NOT_NOW.search(text):
        labels.add(Book(DOMAIN), at=order.start())

    for detail, span in message.spans.items():
        readings = message.readings(detail)
        if readings:
            labels.add(Give(DOMAIN, detail, readings[0]), span)
        if len(readings) != 1 and not (readings and detail == "time"):
            labels.doubt((DOMAIN, detail))
        if detail == "date" and readings and _needs_the_clock(text[slice(*span)], readings[0]):
            labels.doubt((DOMAIN, detail), WrongWeekday)  # The corpus does not say when it was written.
    if re.search(r"today|tonight|tomorrow", rest):
        labels.doubt((DOMAIN, "date"))
    cues.add_courtesies(labels)
    _label_seating(labels)
    if len(rest.split()) > 5:
        labels.doubt(Ask, Browse, Constrain, Seek, Unheld, Signal.REMARK)
    if cues.MAY_BOOK.search(rest):
        labels.doubt(Book)
    return labels if labels.commands else None


def _needs_the_clock(words: str, date: str) -> bool:
    is_other_weekday = any(day in words for day in WEEKDAYS if day != weekday(date))
    return is_other_weekday or bool(re.search(r"hour|minute", words))


def _label_seating(labels: Labels) -> None:
    """The corpus is full of wishes for where to sit, and Cambridge's tables do not say."""
    if found := _SEATING.search(cues.lowered(labels.text)):
        labels.add(Unheld(DOMAIN, labels.text[slice(*found.span(1))], is_question=False), found.span(1))
