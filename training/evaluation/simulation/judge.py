"""Holds each sentence of a reply's text against the town's rows and the bookings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from service.agent.turn import Reply
from service.booking.record import Booking, Request
from service.database import Row
from service.dialogue.acts import Act, Move, read_back
from service.schema import NO, YES, Between, Constraint, Domain, Kind, NoneOf, OneOf, OpenAt, Shape, Value
from service.schema.calendar import WEEKDAYS
from training.evaluation.simulation import claims, room, totals
from training.evaluation.simulation.claims import Subject
from training.evaluation.simulation.goal import matching
from training.evaluation.simulation.mentions import Lexicon, Mention, Reading, Sentence, comparable, is_name

_QUOTED = re.compile("“(.*?)”")
_NO_ROWS = re.compile(
    r"\b(?:there are|i have|i found) no\b(?! info| record| way to| contact)"
    r"|n't (?:find |have |see )?any\b(?! info| booking)"
)
_COUNTED = re.compile(r"\b(?:there (?:are|is)|(?:i|we) (?:have|found|have found|see))$")
_FURTHER = re.compile(
    r"\b(?:no|any) (?:other|cheaper|more|lower|higher|earlier|later|shorter|longer|\w+ nearer)\b"
)
_IGNORANCE = re.compile(r"(?:don't|do not) know|can't tell you|no record of")
_ANNOUNCED = re.compile(
    r"\b(?:i have|i've|is) (?:successfully )?(booked|made|changed|cancelled)\b|you now have"
)
_REPORTED = re.compile(r"\bis confirmed|already have|has been cancelled")
_CLASHING = re.compile(r"\b(?:clash|overlap) with\b")
_QUEUED = re.compile(r"\b(?:see to|come to)\b")
_PROPOSED = re.compile(r"\b(?:to|can) (?:book|make|change|cancel)\b")
_NO_FACT = re.compile(
    r"emergency|in the past|already passed|timetable|can only book|has to be for|such as|can help|can ask me"
    r"|calendar|can't book|able to book|straight line|i just need|you can tell me|please give me|isn't valid"
)
_NEGATION = re.compile(r"\b(?:not|other than|outside|except)\b")
_NOTE = re.compile(r"note: “(.*?)”(?=[;)])")
_NAMESAKES = 20


@dataclass(frozen=True, slots=True)
class Fault:
    kind: str  # value, count, no match, ignorance, hours, room, booking or read-back
    detail: str


class Judge:
    """Follows one conversation, because "it" is whatever was last named.

    The reply's acts only tell apart rows of one name, and say which search a count claims to be of and what a
    read-back asks for. The text must then state all of that.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self.stated: set[Value] = set()  # the values and labels in the last reply's text
        self.stated_so_far: set[Value] = set()
        self._lexicon, self._town = lexicon, lexicon.town
        self._subjects: list[Subject] = []
        self._messages = ""

    def check(
        self, message: str, reply: Reply, bookings: Mapping[str, Booking], written: Sequence[Booking]
    ) -> list[Fault]:
        self._messages += f" {' '.join(message.casefold().split())}"
        requests = read_back(reply.acts)
        searches = [act for act in reply.acts if act.move in (Move.COUNT, Move.NO_MATCH)]
        rooms = [act for act in reply.acts if act.move in (Move.FREE_TIMES, Move.NO_ROOM, Move.LEFT_OUT)]
        details = [each.details for each in bookings.values()] + [
            each.details for each in _requests(reply.acts)
        ]
        others = [*bookings, *(text for each in details for text in each.values())]
        others += [row.name for row in reply.rows]
        wished = {value for act in searches for _, wish in _wishes(act) for value in _values(wish)}
        others += [value for value in wished - {YES, NO} if isinstance(value, str)]
        sentences, notes = self._lexicon.read(self._own_words(reply), others), _NOTE.findall(reply.text)
        self.stated = {*map(comparable, notes), *(value for each in sentences for value in _stated(each))}
        self.stated_so_far |= self.stated

        faults = [Fault("value", each) for each in totals.mistakes(reply.text, requests)]
        faults += [Fault("booking", f"none has the note {note}") for note in notes if note not in others]
        for sentence in sentences:
            if any(each.search(sentence.words) for each in (_ANNOUNCED, _REPORTED, _CLASHING)):
                faults += self._booking_faults(sentence, bookings, written)
            elif _PROPOSED.search(sentence.words):
                prices = [each for each in sentence.mentions if claims.COSTS.search(each.before)]
                faults += self._request_faults(sentence, prices, requests)
                self._subjects = [claims.of_booking(self._town, each) for each in bookings.values()]
            elif _QUEUED.search(sentence.words):
                faults += self._request_faults(sentence, sentence.mentions, _requests(reply.acts))
            elif rooms and room.is_about_room(sentence):
                faults += self._room_faults(sentence, rooms.pop(0), bookings)
            elif _is_about_search(sentence):
                search = searches.pop(0) if searches else None
                faults += self._search_faults(sentence, search, reply.acts, bookings)
            elif _is_about_calendar(sentence):
                faults += _calendar_faults(sentence)
            elif not _NO_FACT.search(sentence.words):
                faults += self._row_faults(sentence, reply.acts)
        if written and not any(
            _ANNOUNCED.search(each.words) or _REPORTED.search(each.words) for each in sentences
        ):
            faults.append(
                Fault("booking", f"{written[0].reference} was written, and the reply does not say so")
            )
        for request in requests:
            # A ride's car and number are the operator's to give, and no part of what is agreed to.
            domain = self._town.schema[request.domain]
            assigned = domain.fields.keys() - domain.details.keys() if domain.shape is Shape.SERVICE else ()
            parts = [request.name or "", *(v for key, v in request.details.items() if key not in assigned)]
            if missing := [part for part in parts if part and comparable(part) not in self.stated]:
                faults.append(Fault("read-back", f"it leaves out {', '.join(missing)}"))
        return faults

    def _own_words(self, reply: Reply) -> str:
        """The text less its sums and notes, and what it quotes truly: the user, the operator and a row."""
        text = totals.as_prices(_NOTE.sub("note", reply.text))
        for quote in filter(None, (self._town.contact, *(entry.answer for entry in self._town.faq))):
            text = text.replace(quote, "that.")
        for act in (each for each in reply.acts if each.move is Move.FITS):
            row = self._town.row(act.rows[0])
            prose = [*(row.record.values() if row else ()), *(entry.answer for entry in self._town.faq)]
            if any(act.texts[0] in str(each) for each in prose):
                text = text.replace(f"“{act.texts[0]}”", "that.")
        return _QUOTED.sub(lambda found: _in_place_of(found) if self._is_echo(found) else found[0], text)

    def _is_echo(self, found: re.Match[str]) -> bool:
        is_value = found.string[: found.start()].endswith((" is ", " are ", " as "))
        return not is_value and found[1].casefold().rstrip(".?!,") in self._messages

    def _booking_faults(
        self, sentence: Sentence, bookings: Mapping[str, Booking], written: Sequence[Booking]
    ) -> Iterator[Fault]:
        is_news = re.search(r"\b(?:i have|i've|you now)\b", sentence.words)
        is_cancelled = "cancelled" in sentence.words
        candidates = [
            each for each in (written if is_news else bookings.values()) if each.stands != is_cancelled
        ]
        subjects = [claims.of_booking(self._town, each) for each in candidates]
        self._subjects = [each for each in subjects if all(claims.holds(m, each) for m in sentence.mentions)]
        if not self._subjects:
            yield Fault("booking", f"no booking is as this says: {_said(sentence)}")

    def _request_faults(
        self, sentence: Sentence, mentions: Sequence[Mention], requests: Sequence[Request]
    ) -> Iterator[Fault]:
        subjects = [claims.of_booking(self._town, each) for each in requests]
        for mention in (m for m in mentions if not any(claims.holds(m, each) for each in subjects)):
            yield Fault("value", f"{mention.text}, in: {_said(sentence)}")

    def _room_faults(self, sentence: Sentence, act: Act, bookings: Mapping[str, Booking]) -> Iterator[Fault]:
        rows = filter(None, map(self._town.row, act.rows))
        if not all(room.is_true(sentence, self._town, row, bookings) for row in rows):
            yield Fault("room", _said(sentence))

    def _search_faults(
        self, sentence: Sentence, act: Act | None, acts: Sequence[Act], bookings: Mapping[str, Booking]
    ) -> Iterator[Fault]:
        is_denial = bool(_NO_ROWS.search(sentence.words))
        kind = "no match" if is_denial else "count"
        if act is None or act.domain is None:
            yield Fault(kind, f"it is of no search: {_said(sentence)}")
            return
        domain, stated = self._town.schema[act.domain], _stated(sentence)
        number = next((each for each in sentence.mentions if _COUNTED.search(each.before)), None)
        count = (
            0 if is_denial else float(number.text.replace(",", "")) if number and _is_number(number) else 1
        )
        described = {part for key, wish in _wishes(act) for part in _parts(domain, key, wish)}
        # "Vegetarian food" may be a flag's label, and is also how a cuisine is said.
        stated |= {each.removesuffix(" food") for each in stated if isinstance(each, str)}
        if unsaid := described - stated:
            yield Fault(kind, f"it is true only of {unsaid}, which goes unsaid")
        if any(isinstance(wish, NoneOf) for _, wish in _wishes(act)) != bool(
            _NEGATION.search(sentence.words)
        ):
            yield Fault(kind, f"an exclusion is turned round: {_said(sentence)}")
        for mention in sentence.mentions:
            values = {each.value for each in mention.readings}
            is_word = None in values or mention.text in (domain.noun, domain.plural)
            is_claim = (
                claims.bears_on(mention, domain) and not is_word and (is_denial or mention is not number)
            )
            if is_claim and values.isdisjoint(described):
                yield Fault(kind, f"{mention.text} was not searched for")
        found = [self._rows(domain, act.wanted | each) for each in act.either or [{}]]
        rows = with_room = {row for each in found for row in each} if act.either else found[0]
        for left_out in (each for each in acts if each.move is Move.LEFT_OUT and each.domain == domain.key):
            places = room.places_left(self._town, domain, bookings)
            with_room = [row for row in rows if not places.obstacle(row, left_out.alternatives[0])]
        if not len(with_room) <= count <= len(rows):
            yield Fault(kind, f"{len(rows)} rows match")
        self._subjects = []

    def _rows(self, domain: Domain, wanted: Mapping[str, Constraint]) -> Sequence[Row]:
        is_route = all(domain.fields[key].kind in (Kind.PLACE, Kind.DATE) for key in wanted)
        if domain.shape is Shape.TIMETABLE and is_route:
            return self._town.find(domain.key, wanted)
        return matching(self._town, domain, wanted)

    def _row_faults(self, sentence: Sentence, acts: Sequence[Act]) -> Iterator[Fault]:
        named = [each for each in sentence.mentions if self._is_naming(each, acts)]
        if sentence.words.endswith("?") and not (
            named and sentence.words.startswith(("how about", "what about"))
        ):
            return
        if re.match(r"(?:each|every) (?:one|of them)", sentence.words):
            self._subjects = [
                claims.of_row(self._town, row)
                for act in acts
                for key in act.rows[:1]
                if (row := self._town.row(key))
            ]
        if named:
            self._subjects = self._called(named[0], acts)
        if hours := re.search(r"(?:@|\bit) is (open|closed) on @", sentence.words):
            yield from self._hours_faults(sentence, hours[1] == "open")
            return
        is_plea = bool(_IGNORANCE.search(sentence.words))
        for mention in sentence.mentions:
            if mention in named:
                self._subjects = self._called(mention, acts) if mention is not named[0] else self._subjects
                continue
            if mention.before.endswith("the most"):
                continue  # "most expensive" is an order, and no price range
            test = claims.is_unknown if is_plea else claims.holds
            if fitting := [each for each in self._subjects if test(mention, each)]:
                self._subjects = fitting
            elif self._subjects or not mention.text.islower():
                yield Fault("ignorance" if is_plea else "value", f"{mention.text}, in: {_said(sentence)}")

    def _is_naming(self, mention: Mention, acts: Sequence[Act]) -> bool:
        """A name may be a value too: a restaurant called "Thai", or a library's street."""
        names = [each for each in mention.readings if is_name(each)]
        is_cited = any(
            each.row and each.row.key in act.rows for each in self._called(mention, acts) for act in acts
        )
        return bool(names) and (len(names) == len(mention.readings) or is_cited)

    def _called(self, mention: Mention, acts: Sequence[Act]) -> list[Subject]:
        town, names = self._town, [each for each in mention.readings if is_name(each)]
        cited = [row for act in acts for key in act.rows if names and (row := town.row(key))]
        rows = [row for row in cited if any(each.value == comparable(row.name) for each in names)] or [
            row
            for each in names
            for row in town.rows(each.domain or "")
            if comparable(row.name) == each.value
        ][:_NAMESAKES]
        return [claims.of_row(town, row) for row in rows]

    def _hours_faults(self, sentence: Sentence, is_open: bool) -> Iterator[Fault]:
        values = [str(value) for value in _stated(sentence)]
        day = next((value for value in values if re.fullmatch(r"\d{4}-\d\d-\d\d", value)), None)
        time = next((value for value in values if re.fullmatch(r"\d\d:\d\d", value)), None)
        rows = [each.row for each in self._subjects if each.row]
        if not day or not any(self._town.is_open(row, OpenAt(day, time)) is is_open for row in rows):
            yield Fault("hours", _said(sentence))


def _in_place_of(quote: re.Match[str]) -> str:
    """A quotation may bring the sentence's stop with it."""
    return "that." if quote[1].endswith(tuple(".?!")) else "that"


def _requests(acts: Sequence[Act]) -> list[Request]:
    return [act.request for act in acts if act.request]


def _wishes(act: Act) -> list[tuple[str, Constraint]]:
    return [item for wanted in (act.wanted, *act.either) for item in wanted.items()]


def _is_number(mention: Mention) -> bool:
    return bool(re.fullmatch(r"[\d,]+", mention.text))


def _is_about_search(sentence: Sentence) -> bool:
    if _NO_ROWS.search(sentence.words):
        return not _FURTHER.search(sentence.words)
    is_counted = any(_COUNTED.search(each.before) and _is_number(each) for each in sentence.mentions)
    return is_counted or bool(re.search(r"\b(?:there is|have|found) one\b", sentence.words))


def _is_about_calendar(sentence: Sentence) -> bool:
    is_dated = sentence.words.rpartition(" , ")[2] == "@ is a @ ." and len(sentence.mentions) == 2
    return is_dated and sentence.mentions[1].text.casefold() in WEEKDAYS


def _calendar_faults(sentence: Sentence) -> Iterator[Fault]:
    date, weekday = sentence.mentions
    if Reading(weekday.text.casefold()) not in date.readings:
        yield Fault("value", _said(sentence))


def _stated(sentence: Sentence) -> set[Value]:
    """A label stands for itself, and "no entrance fee" for nought."""
    stated: set[Value] = set()
    for mention in sentence.mentions:
        values = {each.value for each in mention.readings}
        stated |= {mention.text.casefold() if value is None else value for value in values}
        stated |= {0.0, "free"} if None in values and re.search(r"\bno$", mention.before) else set()
    return stated


def _values(wish: Constraint) -> Sequence[Value]:
    match wish:
        case OneOf(values) | NoneOf(values):
            return values
        case Between(low, high):
            return [end for end in (low, high) if end is not None]
        case OpenAt(day, time):
            return [day, *([time] if time else [])]
    return ()


def _parts(domain: Domain, key: str, wish: Constraint) -> list[Value]:
    field = domain.fields[key]
    return [comparable(part) for part in ([field.label] if field.kind is Kind.FLAG else _values(wish))]


def _said(sentence: Sentence) -> str:
    return sentence.words + " " + str([mention.text for mention in sentence.mentions])
