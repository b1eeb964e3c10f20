"""Finds in a reply's text all that could be a fact: the town's names, values and labels, dates and numbers.

It shares no code with the service's wording or its check, so a blind spot in one is not a blind spot in both.
"""

import calendar
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from service.database import Town
from service.schema import Domain, Field, Kind, Role, Shape, Value
from service.schema.calendar import WEEKDAYS

_TOKEN = re.compile(r"\d+(?:[:.]\d+|,\d{3})*(?![^\W_])|[^\W_]+(?:['\u2019][^\W_]+)*|\S")
_MONTHS = [name.lower() for name in calendar.month_name]
_MONTH = "|".join(_MONTHS[1:])
_DATE = re.compile(
    rf"(?:({'|'.join(WEEKDAYS)}),? )?(?:(\d\d?) ({_MONTH})|({_MONTH}) (\d\d?),) (\d{{4}})", re.IGNORECASE
)
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_CLOCK = re.compile(r"(\d\d?):(\d\d)")
_TWELVE_HOUR = re.compile(r"\b(\d\d?):(\d\d) ([ap])m\b", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"\(\d\)")
_GOES_ON = re.compile(r"\.*\s*[a-z\u00df-\u00ff]|\.")  # after a stop within a name
_SPELT = (Kind.NAME, Kind.PLACE, Kind.CHOICE, Kind.TEXT, Kind.HOURS)
_NOT_NAMES = frozenset({"I", "I'm", "I've", "I'll", "English"})

Words = tuple[str, ...]


class Reading(NamedTuple):
    value: Value | None  # None for a field's label
    domain: str | None = None
    field: Field | None = None


@dataclass(frozen=True, slots=True)
class Mention:
    text: str
    readings: frozenset[Reading]  # none for a name or a code that nothing accounts for
    before: str = ""  # the sentence's words on either side, with @ for any other value
    after: str = ""


@dataclass(frozen=True, slots=True)
class Sentence:
    words: str  # in lower case, with @ for each value
    mentions: tuple[Mention, ...]


def comparable(value: Value) -> Value:
    """In the one form in which a row's value, a booking's and a text's are equal."""
    if not isinstance(value, str):
        return value
    if time := _CLOCK.fullmatch(value):
        return f"{int(time[1]) % 24:02}:{time[2]}"
    return float(value) if value.isdecimal() and len(value) < 4 else value.casefold()


def _words(text: str) -> Words:
    return tuple(map(_folded, _TOKEN.findall(_plain(text).rstrip("."))))


def _plain(text: str) -> str:
    """With "7:30 PM" as "19:30"."""
    return _TWELVE_HOUR.sub(
        lambda time: f"{int(time[1]) % 12 + 12 * (time[3] in 'pP'):02}:{time[2]}", text.replace("_", " ")
    )


def _folded(token: str) -> str:
    return str(comparable(token)) if _CLOCK.fullmatch(token) else token.casefold()


class Lexicon:
    def __init__(self, town: Town) -> None:
        self.town = town
        self._phrases: defaultdict[Words, set[Reading]] = defaultdict(set)
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)  # by first word
        for domain in town.schema.values():
            for field in domain.fields.values():
                for text, value in self._spellings(domain, field):
                    if words := _words(text):
                        self._phrases[words].add(Reading(value, domain.key, field))
                        self._lengths[words[0]].add(len(words))

    def _spellings(self, domain: Domain, field: Field) -> Iterator[tuple[str, Value | None]]:
        if field.kind is not Kind.NAME:
            yield field.label, None
        if field.role is Role.PRICE:
            yield "free", 0.0
        is_listed = field.kind in _SPELT and domain.shape is not Shape.SERVICE
        for value in map(str, self.town.values(domain.key, field.key) if is_listed else ()):
            text = field.spellings.get(value, value)
            endings = {Role.CATEGORY: ("", "s", "es"), Role.PRICE: ("", "ly")}.get(field.role, ("",))
            yield from ((text + ending, comparable(value)) for ending in endings)
            if field.role is Role.CATEGORY and text.endswith("y"):
                yield f"{text[:-1]}ies", comparable(value)

    def read(self, text: str, others: Iterable[str] = ()) -> list[Sentence]:
        """`others` are values that no table holds, such as a reference, and the names to expect."""
        spelt = [(other + ending, other) for other in others for ending in ("s", "") if other]
        extra = {words: comparable(other) for text, other in spelt if (words := _words(text))}
        tokens = list(_TOKEN.finditer(text := _LIST_NUMBER.sub(";", _plain(text))))
        folded = tuple(_folded(token[0]) for token in tokens)
        dates = {found.start(): found for found in _DATE.finditer(text)}
        sentences: list[list[str | Mention]] = [[]]
        position = 0
        while position < len(tokens):
            token = tokens[position]
            if found := dates.get(token.start()):
                length, readings = len(_TOKEN.findall(found[0])), _date(found)
            else:
                length, readings = self._longest(folded, position, tokens, extra)
            position += length
            is_opening = sentences[-1] in ([], ["\u201d"])  # the quotation that ended the last one
            is_stray = token[0] not in _NOT_NAMES and not is_opening and token[0][0].isupper()
            if readings or found or is_stray or any(map(str.isdigit, token[0])) or token[0] == "[":
                sentences[-1].append(Mention(text[token.start() : tokens[position - 1].end()], readings))
                if folded[position - 1] in "?!" and position < len(tokens) and tokens[position][0].istitle():
                    sentences.append([])  # a name's own "!" ends its sentence too
            elif token[0] in ".?!" and not _GOES_ON.match(text, token.end()):
                sentences[-1].append(token[0])
                sentences.append([])
            else:
                sentences[-1].append(folded[position - 1])
        return [_sentence(parts) for parts in sentences if parts]

    def _longest(
        self, words: Words, start: int, tokens: Sequence[re.Match[str]], extra: Mapping[Words, Value]
    ) -> tuple[int, frozenset[Reading]]:
        written = tokens[start][0]
        lengths = {
            1,
            *self._lengths.get(words[start], ()),
            *(len(each) for each in extra if each[0] == words[start]),
        }
        for length in sorted(lengths, reverse=True):
            phrase = words[start : start + length]
            # A venue called "The Place" is not named by "the place", but "la Pergola" is.
            is_common = "".join(token[0] for token in tokens[start : start + length]).islower()
            is_common &= phrase not in extra
            readings = {each for each in self._phrases.get(phrase, ()) if not (is_common and is_name(each))}
            is_known = phrase not in extra or extra[phrase] in {each.value for each in readings}
            readings |= set() if is_known else {Reading(extra[phrase])}
            if length == 1 and _NUMBER.fullmatch(written):
                readings.add(Reading(float(written.replace(",", ""))))
            elif length == 1 and (_CLOCK.fullmatch(written) or phrase[0] in WEEKDAYS):
                readings.add(Reading(comparable(written)))
            if readings:
                return len(phrase), frozenset(readings)
        return 1, frozenset()


def is_name(reading: Reading) -> bool:
    return reading.field is not None and reading.field.kind is Kind.NAME


def _date(found: re.Match[str]) -> frozenset[Reading]:
    """No reading if the weekday is not the date's."""
    year, month, day = int(found[6]), _MONTHS.index((found[3] or found[4]).lower()), int(found[2] or found[5])
    if day > calendar.monthrange(year, month)[1]:
        return frozenset()
    name = WEEKDAYS[calendar.weekday(year, month, day)]
    is_sound = (found[1] or name).lower() == name
    return frozenset({Reading(f"{year}-{month:02}-{day:02}"), Reading(name)} if is_sound else ())


def _sentence(parts: list[str | Mention]) -> Sentence:
    words = [
        part if isinstance(part, str) else part.text.casefold() if _is_label(part) else "@" for part in parts
    ]
    mentions = [
        replace(part, before=" ".join(words[:index]), after=" ".join(words[index + 1 :]))
        for index, part in enumerate(parts)
        if isinstance(part, Mention)
    ]
    return Sentence(" ".join(words), tuple(mentions))


def _is_label(mention: Mention) -> bool:
    return bool(mention.readings) and all(each.value is None for each in mention.readings)
