"""Which slot a value fills: a time may be a departure or an arrival, and a number almost anything.

Each function returns an empty slot for a word that is better left as it is.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from training.data.lexicon import Phrase
from training.data.ontology import State
from training.data.spelling import NUMBER_WORDS

_NUMBER = rf"(?:\d+|{'|'.join(NUMBER_WORDS)})"
_MORE_NUMBERS = rf"(?:(?:, )?(?:or|and|to|-|,) (?:a )?{_NUMBER} )*(?:- )?"
_UNITS = {
    "stars": re.compile(rf"{_MORE_NUMBERS}(?:star|rating|\*)"),
    "stay": re.compile(rf"{_MORE_NUMBERS}(?:night(?! ?club)|day)"),
    "people": re.compile(
        rf"{_MORE_NUMBERS}(?:train )?(?:people|person|guests?\b(?! house)|ticket|seat|adult|passenger|diner)"
    ),
    "": re.compile(r"(?:hour|moment|second|minute|room|more thing|o'clock|mile|block)"),
}
_LEADS = {
    "stars": re.compile(r"(?:rating|stars?|rated)(?: of| is| at)?(?: a)?$"),
    "people": re.compile(r"(?:party of|group of|all|(?:table|reservation|book(?:ed|ing)?\b.*) for)$"),
}
_PRONOUN_ONE = re.compile(
    r"(?:that|this|which|the|each|either|any|every|no|another|different|good|great|first|last|next|other"
    r"|book|\w+est|later|earlier|particular|specific|like|prefer|recommend|choose|pick|nice|right) one"
)
_ONLY_ONE = re.compile(r"(?:only|just|is|there's|have|found|are|and|,) one(?! of| that| for you)")

_DESK = re.compile(r"(?:contacting|calling|using)(?! .*\bin\b)|cambridge town\w+$")
_LEAVES = re.compile(r"leav|depart|pick|from|start|catch|run")
_ARRIVES = re.compile(r"arriv|get|reach|drop|destination")
_TIME_CUE = re.compile(r"(arriv|leav|depart)\w*(?: (?!and|or)[a-z]+){0,3} (?:at|by)$")
_FROM = re.compile(r"(?:from|out of|leav\w+|depart\w*|up (?:at|in)|between)(?: the)?$")
_TO = re.compile(
    r"(?:to|into|for|towards?|(?:arriv\w+|off|you|be|gets?|\d) (?:at|in)|reach\w*|arriv\w+)(?: the)?$"
)


@dataclass(frozen=True, slots=True)
class Setting:
    domain: str | None
    state: State
    stated: frozenset[str] | None  # the slots that the reply's acts state; None where it has no acts

    def states(self, slot: str) -> bool:
        return self.stated is not None and slot in self.stated

    def concerns(self, domain: str, *slots: str) -> bool:
        return self.domain == domain or any(map(self.states, slots))

    def slot_holding(self, value: str, *slots: str) -> str:
        held = self.state.get(self.domain or "", {})
        return next((slot for slot in slots if held.get(slot) == value), "")

    def is_about_fee(self, words: Sequence[str], index: int) -> bool:
        """Whether "free" here is the price of entry."""
        otherwise = re.search(r"feel free|free (?:park|wi|internet)", _text(words, index - 1, index + 2))
        return self.concerns("attraction", "fee") and not otherwise


def _text(words: Sequence[str], start: int, end: int) -> str:
    return " ".join(words[max(start, 0) : end])


def number_slot(words: Sequence[str], index: int, setting: Setting) -> str:
    before, after = _text(words, index - 5, index), _text(words, index + 1, index + 9)
    for slot, unit in _UNITS.items():
        if unit.match(after):
            return slot
    if words[index] == "one" and _PRONOUN_ONE.match(_text(words, index - 1, index + 1)):
        return "count" if "only one" in before else ""
    for slot, lead in _LEADS.items():
        if lead.search(before) and not (before.endswith("all") and not after.startswith("of you")):
            return slot
    if before.endswith("for") and (setting.states("people") or setting.slot_holding(words[index], "people")):
        return "people"
    if words[index] == "one":
        is_count = _ONLY_ONE.match(_text(words, index - 1, index + 4))
        return "count" if is_count and (setting.stated is None or setting.states("count")) else ""
    return "" if words[index] == "two" and before.endswith(("the", "these", "those")) else "count"


def time_slot(time: str, words: Sequence[str], start: int, end: int, setting: Setting) -> str:
    if setting.domain not in ("train", "taxi") and not (
        setting.states("leaveat") or setting.states("arriveby")
    ):
        return "openhours" if setting.domain == "attraction" else "time"
    if setting.states("time") and setting.slot_holding(time, "leaveat", "arriveby") == "":
        return "time"
    if cue := _TIME_CUE.search(_text(words, start - 5, start)):
        return "arriveby" if cue[1] == "arriv" else "leaveat"
    if setting.states("leaveat") != setting.states("arriveby"):
        return "leaveat" if setting.states("leaveat") else "arriveby"
    if _text(words, end, end + 1) in ("arrival", "departure"):
        return "arriveby" if words[end] == "arrival" else "leaveat"
    for word in reversed(words[:start]):
        if _LEAVES.match(word):
            return "leaveat"
        if _ARRIVES.match(word):
            return "arriveby"
    return setting.slot_holding(time, "leaveat", "arriveby") or (
        "arriveby" if words[start - 1] == "by" else "leaveat"
    )


def phrase_slot(
    phrase: Phrase, words: Sequence[str], start: int, end: int, setting: Setting, capitalised: bool
) -> str:
    if phrase.ordinary and not capitalised:
        is_subject = _text(words, end, end + 1) in ("is", "has") and phrase.value != "the place"
        if not is_subject and not setting.slot_holding(phrase.value, "name"):
            return ""
    if phrase.value == "centre" and _DESK.search(_text(words, start - 6, start)):
        return ""
    if phrase.slot == "station":
        return _station_slot(phrase.value, words, start, end, setting)
    if phrase.slot == "name" and setting.domain == "taxi" and not setting.states("name"):
        return _journey_end(phrase.value, words, start, end, setting) or "departure"
    if phrase.slot == "type":
        return "type" if _is_type(phrase.value, words, start, end, setting) else ""
    if phrase.slot == "department" and setting.domain != "hospital":
        return ""
    return phrase.slot


def _station_slot(station: str, words: Sequence[str], start: int, end: int, setting: Setting) -> str:
    journey = setting.domain == "taxi" or setting.concerns("train", "departure", "destination")
    if station == "cambridge":  # also the town that every venue is in
        before = _text(words, start - 3, start)
        cued = _FROM.search(before) or _TO.search(before) or _text(words, end, end + 1) == "to"
        if not journey or not cued or re.search(r"(?:stay|time|visit|welcome|trip) (?:in|to)$", before):
            return ""
    return _journey_end(station, words, start, end, setting) or "destination"


def _journey_end(place: str, words: Sequence[str], start: int, end: int, setting: Setting) -> str:
    before = _text(words, start - 3, start)
    if _FROM.search(before):
        return "departure"
    if _TO.search(before):
        return "destination"
    held = setting.slot_holding(place, "departure", "destination")
    return held or ("departure" if _text(words, end, end + 1) == "to" else "")


def _is_type(value: str, words: Sequence[str], start: int, end: int, setting: Setting) -> bool:
    if value == "hotel":  # mostly the name of the domain
        contrasted = any(word.startswith("guesthouse") for word in words) or "guest house" in " ".join(words)
        near = re.search(r"\b(?:or|and|not)\b", _text(words, start - 3, end + 2))
        return words[start - 1] not in ("the", "your") and (
            setting.states("type") or (contrasted and bool(near))
        )
    if value == "guesthouse":
        return True
    return setting.concerns("attraction", "type") and words[start - 1] not in ("to", "can")
