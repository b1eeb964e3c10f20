"""Replaces the values in a reply with slot-specific placeholders.

Training turns have no spans, so values are found by their form and in the database. The words around
a value, the state and the names of the reply's acts then decide its slot.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from service.text import placeholder, tokenize
from training.data.dialogue import Dialogue
from training.data.lexicon import STREET_WORDS, VENUE_WORDS, Lexicon, Phrase
from training.data.ontology import State
from training.data.roles import Setting, number_slot, phrase_slot, time_slot
from training.data.spelling import NUMBER_WORDS, clock
from training.data.tables import Database

_NUMBER = "|".join(NUMBER_WORDS)
_MERIDIEM = r"(?:[ap]m|[ap] \. m(?: \.(?= [a-z]))?)"

# These match whole tokens joined by spaces, and are tried in this order.
_FORMS = {
    "trainid": r"tr ?(?:- )?\d{3,5}|(?<=train )\d{4}",
    "postcode": r"(?:cb|pe) ?\d\d? ?\d ?[a-z]{2}|cb\d\w{2,5}|c \. b (?:\. )?\d+ (?:, )?\d [a-z] \. [a-z]",
    "phone": r"(?:\( )?(?:\d{9,13}|0\d{2,4}(?: [-)]| )? \d{3,4}(?:(?: -)? \d{2,4}|\d{2,3})"
    r"|\d{3} - \d{3} - \d{4,5})",
    "duration": rf"(?:\d+|{_NUMBER}) (?:- )?(?:minutes?|mins?)|\d+min(?:ute)?s?",
    "money": rf"(?:[£$] )?(?:\d+(?:\.\d+)?|{_NUMBER}) (?:british )?(?:pounds?|gbp|gpb)"
    r"|[£$] \d+(?:\.\d+)?|\d+gbp",
    "clock": rf"\d\d?(?::| : |: )\d\d(?: {_MERIDIEM})?|\d\d?(?:\.\d\d)? ?{_MERIDIEM}"
    r"|(?<=at |by )[012]\d[0-5]\d(?! \w+ (?:road|street))",
    "decimal": r"\d+\.\d\d?",
    "reference": r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{7,9}|\d{8}",
    "street": rf"\d+[a-z]? (?!{_NUMBER}|on|in|of|at|the)[a-z']+ (?:{STREET_WORDS})",
    "count": r"\d , \d{3}(?= [a-z])(?! \w+ (?:road|street))",
    "food": r"(?:(?:north|east|west|south)ern european|(?:south|north) indian|south african|latin american)",
    "hospital": r"addenbrooke?'?s?(?: hospital)?",
}
_HOUSE_NUMBER = re.compile(r"(?:unit \w+ (?:, )?|(?:\d+ (?:- )?)?[a-z]?\d+[a-z]? )$")
_DISTRICT = re.compile(r"(?:, )?(?:city cent(?:re|er)|cherry hinton|fen ditton|chesterton|newnham)\b")
_VENUE_WORD = re.compile(rf"(?:{VENUE_WORDS})(?!\S)")
_CAPITALISED = re.compile(r"(?<=[^.?!] )[A-Z][\w']*")
_SHOUTED_CODE = re.compile(r"\b[A-Z]{8}\b")


@dataclass(frozen=True, slots=True)
class Mention:
    slot: str
    value: str  # as the database spells it, where it has it
    surface: tuple[str, ...]  # the tokens replaced


@dataclass(frozen=True, slots=True)
class Delexicalised:
    tokens: list[str]
    mentions: list[Mention]  # one for each placeholder, in order


@dataclass(frozen=True, slots=True)
class _Span:
    start: int
    end: int
    phrase: Phrase


class Delexicaliser:
    def __init__(self, database: Database) -> None:
        self._lexicon = Lexicon(database)
        forms = dict(_FORMS)
        if fleet := database.fleet:
            colours, makes = ("|".join(map(re.escape, words)) for words in (fleet.colours, fleet.makes))
            forms["car"] = rf"(?:{colours}|gray) (?:{makes}|volkswagon|vw)|{makes}"
        alternatives = "|".join(f"(?P<{kind}>{form})" for kind, form in forms.items())
        self._forms = re.compile(rf"(?<!\S)(?:{alternatives})(?!\S)", re.I)

    def dialogue(self, dialogue: Dialogue) -> list[Delexicalised]:
        """The system's turns. Reads the acts' slot names, but neither their values nor the spans."""
        replies = []
        for turn in dialogue.turns:
            stated = {act.slot for act in turn.system_acts if act.intent != "request"}
            references = [booking.get("reference", "") for made in turn.booked.values() for booking in made]
            setting = Setting(turn.domain, turn.state, frozenset(stated) if turn.system_acts else None)
            replies.append(self._replace(turn.system, setting, references))
        return replies

    def reply(
        self, text: str, state: State, domain: str | None, references: Collection[str] = ()
    ) -> Delexicalised:
        """A reply that has no labels. `references` are booking references, whatever else they resemble."""
        return self._replace(text, Setting(domain, state, None), references)

    def _replace(self, text: str, setting: Setting, references: Collection[str]) -> Delexicalised:
        words = tokenize(text)
        tokens: list[str] = []
        mentions: list[Mention] = []
        position = 0
        for span in self._merged(words, self._spans(text, words, setting, references)):
            tokens += words[position : span.start]
            tokens.append(placeholder(span.phrase.slot))
            if span.phrase.inflection:
                tokens.append(span.phrase.inflection)
            mentions.append(Mention(span.phrase.slot, span.phrase.value, tuple(words[span.start : span.end])))
            position = span.end
        return Delexicalised(tokens + words[position:], mentions)

    def _spans(
        self, text: str, words: list[str], setting: Setting, references: Collection[str]
    ) -> Iterator[_Span]:
        """Left to right, the longest value at each word."""
        line = " ".join(words)
        forms = {line.count(" ", 0, match.start()): match for match in self._forms.finditer(line)}
        capitalised = {word.lower() for word in _CAPITALISED.findall(text)}
        codes = {*references, *(code.lower() for code in _SHOUTED_CODE.findall(text) if "ref" in line)}
        food = setting.state.get("restaurant", {}).get("food", "").split()
        start = 0
        while start < len(words):
            word, found = words[start], []
            if start in forms and word not in references:
                found.append(_form(forms[start], words, start, setting))
            if known := self._lexicon.longest(words, start):
                end, phrase = known
                slot = phrase_slot(phrase, words, start, end, setting, words[end - 1] in capitalised)
                found.append(_Span(start, end, replace(phrase, slot=slot)))
            if food and words[start : start + len(food)] == food:
                found.append(_Span(start, start + len(food), Phrase("food", " ".join(food))))
            if word in codes:
                found.append(_Span(start, start + 1, Phrase("reference", word)))
            elif word.isdecimal() or word in NUMBER_WORDS:
                slot = number_slot(words, start, setting)
                found.append(_Span(start, start + 1, Phrase(slot, NUMBER_WORDS.get(word, word))))
            elif word == "free" and setting.is_about_fee(words, start):
                found.append(_Span(start, start + 1, Phrase("fee", word)))
            span = max(found, key=lambda span: span.end, default=None)
            if span and span.phrase.slot:
                yield span
            start = span.end if span else start + 1

    def _merged(self, words: list[str], spans: Iterator[_Span]) -> list[_Span]:
        """Grows names and addresses over the words that belong to them, and joins an address's parts."""
        merged: list[_Span] = []
        for span in spans:
            start, end, phrase = span.start, span.end, span.phrase
            if merged and start < merged[-1].end:
                if phrase.slot == merged[-1].phrase.slot == "address" and end > merged[-1].end:
                    start = merged.pop().start
                else:
                    continue
            if phrase.slot == "name" and not phrase.inflection:
                end += _length(_VENUE_WORD.match(" ".join(words[end : end + 3])))
            elif phrase.slot == "address":
                start -= _length(_HOUSE_NUMBER.search(" ".join([*words[max(start - 3, 0) : start], ""])))
                end += _length(_DISTRICT.match(" ".join(words[end : end + 3])))
                while merged and _is_part(merged[-1], words, start):
                    start = min(start, merged.pop().start)
                phrase = Phrase("address", self._lexicon.address(" ".join(words[start:end])))
            merged.append(_Span(start, end, phrase))
        return merged


def _length(match: re.Match[str] | None) -> int:
    return len(match[0].split()) if match else 0


def _is_part(earlier: _Span, words: list[str], start: int) -> bool:
    """Whether the earlier span belongs to the address that starts here."""
    between = words[earlier.end : start]
    return earlier.end > start or (earlier.phrase.slot == "address" and between in ([], [","]))


def _form(match: re.Match[str], words: list[str], start: int, setting: Setting) -> _Span:
    kind, text, end = str(match.lastgroup), match[0], start + _length(match)
    compact = re.sub(r"\W", "", text)
    if kind == "decimal":
        kind = "clock" if words[start - 1] in ("at", "by", "after") and clock(text) else "money"
    if kind == "clock":
        time = clock(text.replace(" ", "")) or text
        phrase = Phrase(time_slot(time, words, start, end, setting), time)
    elif kind in ("money", "duration"):
        phrase = _quantity(kind, text, setting)
    elif kind == "trainid":
        phrase = Phrase(kind, "tr" + compact.removeprefix("tr"))
    elif kind in ("postcode", "phone", "reference", "count"):
        phrase = Phrase(kind, compact)
    else:
        phrase = Phrase({"street": "address", "hospital": "name"}.get(kind, kind), text)
    return _Span(start, end, phrase)


def _quantity(kind: str, text: str, setting: Setting) -> Phrase:
    digits = re.search(r"[\d.]+", text)
    amount = digits[0] if digits else NUMBER_WORDS[text.strip("£$ ").split()[0]]
    if kind == "duration":
        return Phrase("duration" if setting.concerns("train", "duration") else "", f"{amount} minutes")
    if setting.concerns("attraction", "fee"):
        return Phrase("fee", "1 pound" if amount == "1" else f"{amount} pounds")
    return Phrase("price", f"{float(amount):.2f} pounds")
