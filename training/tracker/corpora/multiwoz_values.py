"""The values that a MultiWOZ message gives.

The wizards often noted a value a turn or two late, or never. So a value is labelled in the message that says
it, provided that a state near that turn or the user's goal confirms it.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from service.dialogue.acts import Move
from service.schema import NO, YES, Anything, Between, Constraint, Kind, OneOf, Role, Shape
from service.schema.calendar import WEEKDAYS, next_weekday, weekday
from service.schema.constraints import exactly, only_value
from service.text import tokenize
from service.understanding.commands import Command, Constrain, Give, Refer
from training.data.lexicon import Lexicon
from training.data.ontology import BOOKING_SLOTS, DONTCARE, SEARCH_SLOTS
from training.data.reply_acts import detail_key
from training.data.spelling import NUMBER_WORDS, TIME_SLOTS
from training.tracker.corpora import cues
from training.tracker.corpora.labels import Labels
from training.tracker.example import Span

Slot = tuple[str, str]

_CLOCK = re.compile(
    r"\b(\d\d?)(?:[:.;] ?(\d\d)(?: ?([ap])\.?m\b)?| ?([ap])\.?m\b|(?= o'?clock))|\b([012]\d)([0-5]\d)\b|\b(noon)\b"
)
_ISO_TIME = re.compile(r"(?:[01]\d|2[0-4]):[0-5]\d")
_NUMBER = re.compile(rf"(?<![\d:])\b(?:\d\d?|{'|'.join(NUMBER_WORDS)})\b(?![:.]\d| ?[ap]\.?m\b)")
_UNITS = {
    "people": re.compile(r"[ -]*(?:\w+ )?(?:people|person|ticket|seat|guests|adult|of us|passenger)"),
    "stay": re.compile(r"[ -]*(?:night|day)"),
    "stars": re.compile(r"[ -]*star"),
}
_LEADS = {
    "people": re.compile(r"(?:(?:table|reservation|book\w*|it|that) for|(?:party|group) of|will be) $"),
    "stay": re.compile(r"(?!)"),
    "stars": re.compile(r"(?:stars?|rating|rated)(?: of| is| at| should be)?(?: a)? $"),
}
_ALONE = re.compile(r"\b(?:(?:just|only|for) (?:me|myself)|alone|an? (?:single )?(?:ticket|seat))\b")
_AMENITIES = {"parking": re.compile(r"parking"), "internet": re.compile(r"internet|wi ?-? ?fi")}
_NO_NEED = re.compile(r"(?:n'?t|\bnot|\bno) (?:\w+ )?(?:need|have to|care|matter|requir|necessary|important)")
_ANY_NEGATION = re.compile(r"n't|\bnot?\b(?!,)|dont|without|matter|whether|\bif\b")
_SHRUG = re.compile(
    r"^(?:(?:no|oh|well|not really)[,.]? )?(?:(?:it|that) (?:really )?does(?:n'?t| not) (?:really )?matter"
    r"|i (?:really )?do(?:n'?t| not) (?:really )?(?:care|mind|have a preference)|(?:i have )?no preference"
    r"|does(?:n'?t| not) matter|i'm not picky)(?: to me)?(?:[,.!]|$| as long| but)"
)
_TOWARDS = re.compile(r"\b(?:to|from|into|leav\w+|depart\w*|of|arriv\w+ (?:in|at)) $")
_REFERS_BACK = re.compile(
    r"same|\bthat (?:day|area)|group|party|\bus\b|as well|\btoo\b|everyone|in time|reservation|book\w+ time"
)
_BETWEEN = re.compile(r"between|commute|\bboth\b|two (?:places|locations)|one to the other")
_TRUE_HOTEL = re.compile(
    r"\bbe an? (?:actual )?hotel|type (?:of|is|should be) (?:a )?hotel(?! is| it)|hotel instead"
    r"|prefer a hotel|\b(?:not|than|instead of) an? guest|^(?:a )?hotel\b"
)
_OTHER_BOUND = {"leaveat": re.compile(r"\b(?:by|before|than) $"), "arriveby": re.compile(r"\bafter $")}
_AT_LEAST = re.compile(r"at least (?:a )?\w+[ -]star|stars?(?: rating)? or (?:more|higher|better|above)")
_OR = re.compile(r",? or (?:(?:in|the|an?|maybe) )*")
NOUNS = {
    "restaurant": re.compile(r"restaurant|dinner|lunch|\btable"),
    "hotel": re.compile(r"hotel|guest ?house|lodging"),
    "attraction": re.compile(
        r"attraction|museum|college|\bpark\b|club|theat|church|pool|cinema|gallery|boat"
    ),
    "train": re.compile(r"\btrain"),
}


class Said(NamedTuple):
    """Words that could be a value."""

    kind: str
    values: tuple[str, ...]
    span: Span


def find_values(text: str, lexicon: Lexicon) -> list[Said]:
    """`text` is in lower case."""
    tokens, starts, position = tokenize(text), [], 0
    for token in tokens:
        starts.append(position := max(text.find(token, position), position))
        position += len(token)
    found, index = [], 0
    while index < len(tokens):
        end, phrase = lexicon.longest(tokens, index) or (index + 1, None)
        if phrase and phrase.slot:
            kind = "ordinary" if phrase.ordinary else phrase.slot
            found.append(Said(kind, (phrase.value,), (starts[index], starts[end - 1] + len(tokens[end - 1]))))
        index = end
    for match in _CLOCK.finditer(text):
        hour, minute = int(match[1] or match[5] or 12), match[2] or match[6] or "00"
        half = match[3] or match[4]
        hours = (
            [hour % 12 + 12 * (half == "p")] if half and hour <= 12 else [hour, hour + 12][: 1 + (hour < 12)]
        )
        found.append(Said("time", tuple(f"{each:02}:{minute}" for each in hours), match.span()))
    for match in _NUMBER.finditer(text):
        if not any(each.span[0] <= match.start() < each.span[1] for each in found):
            found.append(Said("number", (NUMBER_WORDS.get(match[0], match[0]),), match.span()))
    return sorted(found, key=lambda each: each.span)


def _kinds(domain: str, slot: str) -> tuple[str, ...]:
    if slot in ("departure", "destination"):
        return ("station", "name", "ordinary") if domain == "taxi" else ("station",)
    if slot == "name":
        return ("name", "ordinary")
    return ("time",) if slot in TIME_SLOTS else ("number",) if slot in _UNITS else (slot,)


class ValueLabeller:
    """For one message. `changes` are what the wizard noted, and `confirmed` what the user wanted about then."""

    def __init__(self, labels: Labels, said: Sequence[Said], asked: Collection[Slot]) -> None:
        self._labels, self._said, self._asked = labels, said, asked
        self._text = cues.lowered(labels.text)
        self._taken: dict[Span, str] = {}  # -> slot

    def label(self, changes: Mapping[Slot, str], confirmed: Mapping[Slot, Collection[str]]) -> None:
        settled = {*self._asked, *self._labelled()}
        slots = [slot for slot in confirmed if slot not in settled and self._holds(*slot)]
        # What the wizard noted has first claim to the words.
        for slot in sorted(slots, key=lambda slot: slot not in changes):
            noted = changes.get(slot)
            if slot[1] in _AMENITIES:
                self._amenity(slot, noted)
            elif slot == ("hotel", "type") and not self._mentions(slot, ["guesthouse"]):
                self._hotel_type(noted, confirmed[slot])
            elif not (noted and self._spoken(slot, [noted], is_noted=True)):
                is_spoken = self._spoken(slot, confirmed[slot], is_noted=False)
                if noted and not is_spoken:
                    self._unspoken(slot, noted)
        self._shrug()
        self._labels.doubt(*(self._pair(slot) for slot in slots if self._is_left_open(slot)))

    def _labelled(self) -> set[Slot]:
        return {
            _pair_of(each) for each in self._labels.commands if isinstance(each, Constrain | Give | Refer)
        }

    def _shrug(self) -> None:
        """ "It doesn't matter" answers a question about one field, though the wizards seldom noted it."""
        for act in self._labels.context.said[-1:]:
            if (
                act.move is Move.ASK_FIELD
                and act.domain
                and len(act.fields) == 1
                and _SHRUG.search(self._text)
            ):
                slot = (act.domain, act.fields[0])
                if slot not in self._labelled() and not self._mentions(slot):
                    self._labels.add(Constrain(*slot, Anything()), at=0)

    def _holds(self, domain: str, slot: str) -> bool:
        schema = self._labels.town.schema
        return domain in schema and (slot in schema[domain].fields or self._is_detail((domain, slot)))

    def _is_detail(self, slot: Slot) -> bool:
        domain = self._labels.town.schema[slot[0]]
        return domain.shape is Shape.SERVICE or slot[1] in BOOKING_SLOTS.get(slot[0], ())

    def _pair(self, slot: Slot) -> Slot:
        return (slot[0], detail_key(slot[1])) if self._is_detail(slot) else slot

    def _mentions(self, slot: Slot, values: Collection[str] | None = None) -> list[Said]:
        return [
            said
            for said in self._said
            if said.kind in _kinds(*slot)
            and (values is None or any(value in values for value in said.values))
        ]

    def _is_free(self, said: Said, slot: Slot) -> bool:
        """Two domains may share a day or an area. Nothing else serves twice."""
        return said.span not in self._taken or self._taken[said.span] == slot[1] in ("day", "area")

    def _fits(self, said: Said, name: str, is_noted: bool) -> bool:
        before, after = self._text[: said.span[0]], self._text[said.span[1] :]
        if name in _UNITS:
            units = {unit for unit in _UNITS if _UNITS[unit].match(after)}
            units = units or {unit for unit in _UNITS if _LEADS[unit].search(before)}
            return name in units or (is_noted and not units)
        if said.values == ("cambridge",) and not is_noted:
            return bool(_TOWARDS.search(before))
        return is_noted or said.kind != "ordinary"

    def _spoken(self, slot: Slot, values: Collection[str], is_noted: bool) -> bool:
        for said in self._mentions(slot, values):
            if self._is_free(said, slot) and self._fits(said, slot[1], is_noted):
                self._taken[said.span] = slot[1]
                self._say(slot, next(value for value in said.values if value in values), said)
                return True
        # A value that the town lacks.
        for value in values if slot[1] in ("food", "name", "departure", "destination", "department") else ():
            found = re.search(rf"\b{re.escape(value)}\b", self._text)
            if found and not any(
                each.span[0] < found.end() and found.start() < each.span[1] for each in self._said
            ):
                if slot[0] == "taxi" and any(
                    noun.fullmatch(value.removeprefix("the ")) for noun in NOUNS.values()
                ):
                    return False
                self._add(slot, value, found.span())
                if slot[1] != "food" and not is_noted:
                    self._labels.doubt(self._pair(slot))
                return True
        return False

    def _say(self, slot: Slot, value: str, said: Said) -> None:
        before = self._text[: said.span[0]]
        is_other_bound = (
            slot[0] == "train" and slot[1] in _OTHER_BOUND and _OTHER_BOUND[slot[1]].search(before)
        )
        # With no a.m. or p.m., the wizard's reading of "at 5:30" is only his own.
        if cues.NEGATED.search(before) or is_other_bound or value != said.values[0]:
            self._labels.doubt(self._pair(slot))
        joined = [
            other
            for other in self._mentions(slot)
            if _OR.fullmatch(self._text[min(said.span[1], other.span[1]) : max(said.span[0], other.span[0])])
        ]
        if joined and slot[1] in ("food", "area", "pricerange", "type"):
            both = sorted([said, *joined], key=lambda each: each.span)
            self._taken |= {each.span: slot[1] for each in both}
            wish = OneOf(tuple(dict.fromkeys(each.values[0] for each in both)))
            self._labels.add(Constrain(*slot, wish), *(each.span for each in both))
        elif slot[1] == "stars" and _AT_LEAST.search(self._text):
            self._labels.add(Constrain(*slot, Between(float(value))), said.span)
        else:
            self._add(slot, value, said.span)

    def _add(self, slot: Slot, value: str, *spans: Span) -> None:
        if command := self._command(slot, value):
            self._labels.add(command, *spans)
        else:
            self._labels.doubt(self._pair(slot))

    def _command(self, slot: Slot, value: str) -> Command | None:
        """None for a value that makes no sense there."""
        domain, name = slot
        if value != DONTCARE:
            if name == "day" and value in WEEKDAYS:
                value = next_weekday(value, self._labels.context.now.date()).isoformat()
            elif name == "day" or (name in _UNITS and not value.isdecimal()):
                return None
            if name in TIME_SLOTS and not _ISO_TIME.fullmatch(value):
                return None
        if self._is_detail(slot):
            return None if value == DONTCARE else Give(domain, detail_key(name), value)
        field = self._labels.town.schema[domain].fields[name]
        wish: Constraint = exactly(value)
        if value == DONTCARE:
            wish = Anything()
        elif field.kind is Kind.TIME:
            wish = Between(low=value) if field.role is Role.DEPARTS else Between(high=value)
        elif field.kind is Kind.NUMBER:
            wish = exactly(float(value))
        return Constrain(domain, name, wish)

    def _unspoken(self, slot: Slot, value: str) -> None:
        """The wizard noted a value that the message does not spell out."""
        labels, text, command = self._labels, self._text, self._command(slot, value)
        if slot[1] == "name" or command is None:  # A name comes from an offer that the user took.
            if slot[1] == "name" and value not in self._row_names() and value != DONTCARE:
                labels.doubt(slot)
        elif self._is_known(command):
            return
        elif value == DONTCARE:
            labels.add(command)
            if not cues.INDIFFERENT.search(text) and not cues.NO.search(text):
                labels.doubt(slot)
        elif slot[1] == "people" and value == "1" and (alone := _ALONE.search(text)):
            labels.add(command, alone.span())
        elif sources := list(self._sources(slot, value)):
            named = [(found.start(), source) for source in sources if (found := NOUNS[source].search(text))]
            at, source = named[0] if named else (len(text), None)
            labels.add(Refer(*self._pair(slot), source), at=at, meaning=command)
            is_place = slot[1] in ("departure", "destination")
            if not ((named or _BETWEEN.search(text)) if is_place else _REFERS_BACK.search(text)):
                labels.doubt(self._pair(slot))
        else:
            labels.add(command)
            labels.doubt(self._pair(slot))

    def _row_names(self) -> set[str]:
        return {row.name for row in (*self._labels.context.focus.values(), *self._labels.context.listed)}

    def _is_known(self, command: Command) -> bool:
        context = self._labels.context
        if isinstance(command, Give):
            return context.details.get(command.domain, {}).get(command.detail) == command.value
        return isinstance(command, Constrain) and (
            context.constraints.get(command.domain, {}).get(command.field) == command.constraint
        )

    def _sources(self, slot: Slot, value: str) -> Iterator[str]:
        """The other domains in which this value is settled."""
        context, (domain, name) = self._labels.context, slot
        for source in NOUNS:
            row, details = context.focus.get(source), context.details.get(source, {})
            wish = only_value(context.constraints.get(source, {}).get(name))
            if name in ("departure", "destination"):
                settled = [row.name] if row and domain == "taxi" else []
            elif name == "day":
                settled = [weekday(str(day)) for day in (wish, details.get("date")) if day]
            elif name in TIME_SLOTS:
                settled = [details.get("time", "")]
            else:
                settled = [
                    str(each) for each in (wish, details.get(name), *(row.facts.get(name, ()) if row else ()))
                ]
            if source != domain and value in settled:
                yield source

    def _amenity(self, slot: Slot, noted: str | None) -> None:
        labels, found = self._labels, _AMENITIES[slot[1]].search(self._text)
        if not found:
            if noted and (command := self._command(slot, noted)) and not self._is_known(command):
                labels.add(command)
                labels.doubt(slot)
            return
        start, end = cues.sentence_around(self._text, found.start())
        clauses = re.split(
            r"\bbut\b|\bthough\b|as long as|so long as|however|, and|and (?=i |it )", self._text[start:end]
        )
        clause = next((each for each in clauses if found[0] in each), "")
        if _NO_NEED.search(clause) and not re.search(
            r"\bwith\b|just|only|,", clause.partition(found[0])[0][4:]
        ):
            # The corpus has this as "no", which would rule out every hotel that has it.
            labels.add(Constrain(*slot, Anything()), found.span())
        elif not _ANY_NEGATION.search(clause):
            labels.add(Constrain(*slot, exactly(YES)), found.span())
        else:
            if noted in (YES, NO, DONTCARE):
                self._add(slot, noted, found.span())
            labels.doubt(slot)

    def _hotel_type(self, noted: str | None, confirmed: Collection[str]) -> None:
        """Wizards noted the type whenever they heard "hotel", or never."""
        slot, said = ("hotel", "type"), self._mentions(("hotel", "type"), ["hotel"])
        if said and "hotel" in confirmed and _TRUE_HOTEL.search(self._text):
            self._add(slot, "hotel", said[-1].span)
        elif noted and noted != "hotel":
            self._unspoken(slot, noted)

    def _is_left_open(self, slot: Slot) -> bool:
        """Whether the words may give this slot something that no label accounts for."""
        for said in self._mentions(slot):
            is_domain_word = said.values == ("hotel",) or said.kind == "ordinary"
            is_town = said.values == ("cambridge",) and not _TOWARDS.search(self._text[: said.span[0]])
            if said.span not in self._taken and not is_domain_word and not is_town:
                return True
        pair = self._pair(slot)
        cue = _HINTS.get(slot[1])
        is_asked = any(
            pair[1] in (*act.fields, *act.details)
            for act in self._labels.context.said[-1:]
            if act.move.is_question
        )
        is_vague = (
            cues.INDIFFERENT.search(self._text) or cues.NO.search(self._text) or cues.YES.search(self._text)
        )
        return pair not in self._labelled() and bool(
            (cue and cue.search(self._text)) or (is_asked and is_vague)
        )


_TIME_HINT = r"morning|afternoon|evening|night\b|o'clock|in time|any ?time|time (?:does|is)|(?:at|by|after) \w+ ?(?:$|[.,])"
_HINTS = {
    slot: re.compile(hint)
    for slot, hint in {
        "area": r"same (?:area|part|side)|near|close|central|(?:area|location) (?:does|is)|any (?:area|part)|anywhere",
        "pricerange": r"same price|any price|price(?: range)? (?:does|is)|money|budget|pricey|afford|upscale|fancy|high.end",
        "food": r"any (?:\w+ of )?(?:food|cuisine)|serv\w+ \w+ food",
        "day": r"same day|that day|today|tomorrow|tonight|weekend",
        "people": r"same (?:group|number|people|party|amount)|myself|just me|wife|husband|friend|\bus\b|a (?:ticket|seat)",
        "stay": r"a (?:week|night)|weekend",
        "fee": r"free",
        **dict.fromkeys(TIME_SLOTS, _TIME_HINT),
        **dict.fromkeys(
            ("departure", "destination"), r"between|(?:from|to|leave|at) (?:the|my|there)\b|london"
        ),
    }.items()
}


def _pair_of(command: Constrain | Give | Refer) -> Slot:
    key = (
        command.field
        if isinstance(command, Constrain)
        else command.detail
        if isinstance(command, Give)
        else command.key
    )
    return command.domain, key


def slots_of(domain: str) -> tuple[str, ...]:
    return (*SEARCH_SLOTS[domain], *BOOKING_SLOTS.get(domain, ()))
