"""What a recorded reply does, sentence by sentence, in the agent's own acts.

The corpus names a reply's acts, with no values and no places. Words and placeholders place them here.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from service.booking.record import Action, Request
from service.database import Town
from service.database.row import Row
from service.dialogue.acts import Act, Move
from service.schema import Anything, Constraint, Shape
from service.schema.calendar import weekday
from service.schema.constraints import only_value
from service.text import is_placeholder
from service.understanding.context import Context
from training.data import dialogue
from training.data import reply_cues as cues
from training.data.delexicalise import Delexicalised, Mention
from training.data.ontology import VENUE_DOMAINS

_ROUTE = ("departure", "destination", "day")
_NAMES = ("name", "trainid")


@dataclass(frozen=True, slots=True)
class Sentence:
    tokens: tuple[str, ...]
    mentions: tuple[Mention, ...]  # one for each placeholder
    acts: tuple[Act, ...] = ()  # none if it could not be placed

    @property
    def text(self) -> str:
        return " ".join(self.tokens)

    @property
    def slots(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(mention.slot for mention in self.mentions))


def sentences_of(reply: Delexicalised) -> Iterator[Sentence]:
    mentions, start = iter(reply.mentions), 0
    for end, token in enumerate(reply.tokens, 1):
        if token in ".?!" or end == len(reply.tokens):
            tokens = tuple(reply.tokens[start:end])
            if any(word not in ".?!" for word in tokens):
                yield Sentence(tokens, tuple(next(mentions) for word in tokens if is_placeholder(word)))
            start = end


def acts_of(sentences: Iterable[Sentence]) -> tuple[Act, ...]:
    """The whole reply's acts. One that runs over several sentences is joined, and a question goes last."""
    joined: dict[tuple[Move, str | None], Act] = {}
    for act in (act for sentence in sentences for act in sentence.acts):
        first = joined.get((act.move, act.domain), act)
        joined[act.move, act.domain] = replace(
            first,
            fields=tuple(dict.fromkeys(first.fields + act.fields)),
            details=tuple(dict.fromkeys(first.details + act.details)),
        )
    return tuple(sorted(joined.values(), key=lambda act: act.move.is_question))


class ReplyReader:
    def __init__(self, town: Town) -> None:
        self._town = town
        self._named: defaultdict[str, list[Row]] = defaultdict(list)
        self._routes: defaultdict[tuple[object, ...], list[Row]] = defaultdict(list)
        for domain in town.schema.keys() & {*VENUE_DOMAINS, "police", "train"}:
            for row in town.rows(domain):
                self._named[row.name.lower()].append(row)
                if domain == "train":
                    self._routes[_route_of(row)].append(row)

    def read(
        self, reply: Delexicalised, domain: str | None, context: Context, labels: Sequence[dialogue.Act] = ()
    ) -> tuple[Sentence, ...]:
        """`context` has taken in the user's message. `labels`, where the corpus has them, settle doubts."""
        domain = domain if domain in self._town.schema else context.domain
        rows = self._rows(reply.mentions, domain, context)
        subject = _Subject(self._town, rows[0].domain if rows else domain, context, rows, reply, labels)
        return tuple(
            Sentence(each.tokens, each.mentions, tuple(subject.acts(each))) for each in sentences_of(reply)
        )

    def venue(self, name: str) -> Row | None:
        return next(iter(self._named.get(name, ())), None)

    def journeys(self, slot: str, value: str, context: Context) -> list[Row]:
        """The trains with this id or time that best fit the route under discussion."""
        given = context.constraints.get("train", {})
        origin, destination, day = (only_value(given.get(key)) for key in _ROUTE)
        route = (origin, destination, day and weekday(str(day)))
        if slot != "trainid":
            return [row for row in self._routes.get(route, ()) if row.facts[slot] == (value,)][:1]
        alike = self._named.get(value, [])
        return sorted(alike, key=lambda row: -len(set(_route_of(row)) & set(route)))[:1]

    def _rows(self, mentions: Sequence[Mention], domain: str | None, context: Context) -> list[Row]:
        if domain == "taxi":
            return []
        for slot in ("trainid", "leaveat", "arriveby") if domain == "train" else ():
            values = [mention.value for mention in mentions if mention.slot == slot]
            if found := [row for value in values for row in self.journeys(slot, value, context)]:
                return list(dict.fromkeys(found))
        rows = [row for mention in mentions if mention.slot == "name" and (row := self.venue(mention.value))]
        return list(dict.fromkeys([row for row in rows if row.domain == domain] or rows[:1]))


def _route_of(row: Row) -> tuple[object, ...]:
    return tuple(row.facts[key][0] for key in _ROUTE)


@dataclass(frozen=True, slots=True)
class _Subject:
    """What one reply is about."""

    town: Town
    domain: str | None
    context: Context
    named: Sequence[Row]
    reply: Delexicalised
    labels: Sequence[dialogue.Act]

    @property
    def rows(self) -> Sequence[Row]:
        focus = self.context.focus.get(self.domain or "")
        return self.named or ([focus] if focus else [])

    @property
    def _is_booking(self) -> bool:
        has_details = bool(self.context.details.get(self.domain or ""))
        return self.context.filling == self.domain or has_details

    def is_labelled(self, *intents: str) -> bool:
        return any(label.intent in intents for label in self.labels)

    def acts(self, sentence: Sentence) -> Iterator[Act]:
        statement, question = cues.split_question(sentence.text)
        acts = list(self._stated(sentence, statement, bool(question))) if self.domain else []
        if question and (asked := self._asked(sentence, question)):
            acts.append(asked)
        if not acts and not sentence.mentions:
            acts = [Act(move) for move, cue in cues.COURTESIES.items() if cue.search(sentence.text)][:1]
        yield from acts

    def _stated(self, sentence: Sentence, text: str, has_question: bool) -> Iterator[Act]:
        domain, slots = self.town.schema[self.domain or ""], sentence.slots
        fields = tuple(slot for slot in slots if slot in domain.fields and slot not in _NAMES)
        names = any(slot in _NAMES for slot in slots)
        is_negative = bool(cues.NEGATIVE.search(text))
        is_done = any(mention.slot in ("reference", "car") for mention in self.reply.mentions)

        if domain.details and self._is_refusal(text) and "reference" not in slots:
            yield Act(Move.REFUSED, domain.key, request=self._request())
        elif domain.details and (
            {"reference", "car"} & set(slots)
            or (cues.BOOKED.search(text) and not is_negative and (is_done or self.is_labelled("book")))
            or (is_done and domain.shape is Shape.SERVICE and "phone" in slots)
        ):
            yield self._done(fields)
        elif cues.UNKNOWN.search(text) and self.rows:
            unknown = cues.fields_in(text, domain.fields.keys() - set(slots))
            yield Act(Move.UNKNOWN, domain.key, rows=(self.rows[0].key,), fields=unknown)
        elif is_negative and not names and cues.NO_MATCH.search(text) and not cues.AMENITY_OF_IT.search(text):
            yield Act(Move.NO_MATCH, domain.key, wanted=self._wanted())
        elif domain.shape is not Shape.SERVICE:
            counts = "[count]" in text or bool(cues.MANY.search(text))
            if counts:
                count = next((m.value for m in sentence.mentions if m.slot == "count"), "")
                number = int(count) if count.isdecimal() else None
                yield Act(Move.COUNT, domain.key, wanted=self._wanted(), count=number)
            fields += cues.amenities_in(text, domain.fields)
            if names or (fields and not counts and (not has_question or (self.named and "[" in text))):
                yield from self._told(fields, names, text)

    def _told(self, fields: tuple[str, ...], names: bool, text: str) -> Iterator[Act]:
        keys = tuple(row.key for row in self.rows)
        if not names and cues.ALL_OF_THEM.search(text):
            yield Act(Move.SHARED, self.domain, rows=keys[:1], fields=fields)
        elif len(keys) > 1:
            yield Act(Move.LIST, self.domain, rows=keys, fields=fields)
        elif keys:
            is_known = self.context.focus.get(self.domain or "") == self.rows[0]
            yield Act(Move.INFORM if is_known else Move.OFFER, self.domain, rows=keys, fields=fields)

    def _is_refusal(self, text: str) -> bool:
        if not cues.NEGATIVE.search(text):
            return False
        may_be = self.is_labelled("nobook") or (not self.labels and self._is_booking)
        return may_be and bool(cues.REFUSAL.search(text)) and not cues.NO_PROBLEM.search(text)

    def _request(self) -> Request:
        row = self.rows[-1] if self.rows else None
        details = dict(self.context.details.get(self.domain or "", {}))
        name, key = (row.name, row.key) if row else (None, None)
        return Request(Action.MAKE, self.domain or "", name, details, key)

    def _done(self, fields: tuple[str, ...]) -> Act:
        quoted = (mention.value.upper() for mention in self.reply.mentions if mention.slot == "reference")
        reference = next(quoted, None)
        for booking in self.context.bookings:
            if booking.reference == reference:
                request = booking.request(Action.MAKE)
                return Act(Move.STATUS, self.domain, fields=fields, request=request, status=booking.status)
        return Act(
            Move.DONE, self.domain, fields=fields, request=replace(self._request(), reference=reference)
        )

    def _wanted(self) -> dict[str, Constraint]:
        given = self.context.constraints.get(self.domain or "", {})
        return {field: wish for field, wish in given.items() if not isinstance(wish, Anything)}

    def _asked(self, sentence: Sentence, text: str) -> Act | None:
        if cues.ANYTHING_ELSE.search(text):
            return Act(Move.ASK_MORE)
        if cues.HOW_CAN_I_HELP.search(text) or not self.domain:
            return Act(Move.ASK_NEED)
        domain = self.town.schema[self.domain]
        reply = " ".join(self.reply.tokens)
        has_failed = self.is_labelled("nooffer") or bool(not self.labels and cues.NO_MATCH.search(reply))
        offers_booking = bool(domain.details and cues.OFFERS_BOOKING.search(text))
        fields = () if domain.shape is Shape.SERVICE else cues.fields_in(text, domain.fields)
        details = cues.details_in(text, domain.details)
        if not (fields or details or offers_booking):
            requested = [label.slot for label in self.labels if label.intent == "request"]
            fields = tuple(slot for slot in requested if slot in domain.fields and slot not in _NAMES)
            details = tuple(key for slot in requested if (key := detail_key(slot)) in domain.details)

        if has_failed and not self.named and (fields or cues.SOMETHING_ELSE.search(text)):
            return Act(Move.ASK_RELAX, domain.key, fields=fields)
        if details and (domain.shape is Shape.SERVICE or not fields or self.rows):
            return Act(Move.ASK_DETAIL, domain.key, details=details)
        if offers_booking:
            return Act(Move.ASK_BOOK, domain.key)
        if len(self.named) > 1 and (cues.WHICH.search(text) or set(sentence.slots) & set(_NAMES)):
            return Act(Move.ASK_PICK, domain.key)
        if self.rows and (cues.SUITS.search(text) or set(sentence.slots) & set(_NAMES)):
            return Act(Move.ASK_SUITS, domain.key)
        searchable = tuple(key for key, field in domain.fields.items() if field.is_searchable)
        if searched := tuple(key for key in fields if key in searchable):
            return Act(Move.ASK_FIELD, domain.key, fields=searched)
        if not fields and cues.PREFERENCE.search(text):  # "any preferences?" leaves the field open
            open_fields = tuple(key for key in searchable if key not in _NAMES)
            return Act(Move.ASK_FIELD, domain.key, extras=open_fields) if open_fields else None
        return None


def detail_key(slot: str) -> str:
    """A booking's detail, from the corpus's name for it."""
    return "date" if slot == "day" else slot
