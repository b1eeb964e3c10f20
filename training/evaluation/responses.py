"""Replies in the standard evaluator's form, in which every system's placeholders are spelt alike."""

import re
from collections.abc import Iterable
from functools import cache

from sacremoses import MosesDetokenizer, MosesTokenizer

from training.data.dialogue import Act
from training.data.ontology import DOMAINS, DONTCARE

_SPELLINGS = {
    **{name.upper(): (name,) for name in ("name", "address", "area", "food", "phone", "department")},
    "INTERNET": ("internet",),
    "PARKING": ("parking",),
    "POST": ("postcode",),
    "REFERENCE": ("reference", "ref"),
    "OPEN": ("openhours",),
    "TIME": ("time", "booktime", "duration", "arriveby", "arrive", "leaveat", "leave"),
    "DAY": ("day", "bookday"),
    "PLACE": ("departure", "destination", "place"),
    "PRICE": ("price", "pricerange", "entrancefee", "fee"),
    "COUNT": ("choice", "count", "stars", "people", "stay", "bookpeople", "bookstay"),
    "TYPE": ("type", "car"),
    "TRAINID": ("trainid", "id", "train"),
}
_CLASS_OF = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings}
_VENUE_IDS = ("restaurant_id", "hotel_id", "attraction_id", "hospital_id")

_PLACEHOLDER = re.compile(r"\[([\w\s]+)\](?:-?e?s)?")
# An owner before the slot, or the digit by which Concierge marks a reply's second or third entity.
_AFFIX = re.compile(rf"^(?:value|{'|'.join(DOMAINS)})_|[23]$|\s")
_CLASS = re.compile("|".join(_SPELLINGS))

# Concierge's own spellings that the public evaluator would delete as unknown.
_PORTABLE = {"fee": "entrancefee", "count": "choice"}


def _class_of(match: re.Match[str]) -> str:
    return "ID" if match[1] in _VENUE_IDS else _CLASS_OF.get(_AFFIX.sub("", match[1]), "")


@cache
def _moses() -> tuple[MosesTokenizer, MosesDetokenizer]:
    return MosesTokenizer(lang="en"), MosesDetokenizer(lang="en")


def standardise(response: str) -> str:
    text = _PLACEHOLDER.sub(_class_of, response.lower()).replace("-s", "").replace("-ly", "")
    tokenizer, detokenizer = _moses()
    return str(detokenizer.detokenize(tokenizer.tokenize(text)))


def classes(standardised: str) -> frozenset[str]:
    """The kinds of value that a standardised reply states."""
    return frozenset(_CLASS.findall(standardised))


def portable(template: str) -> str:
    """A reply of Concierge's, with only the placeholders that the public evaluator knows."""

    def respell(match: re.Match[str]) -> str:
        slot = match[1]
        return f"[{_PORTABLE.get(slot, slot)}]" if slot in _CLASS_OF else ""

    return re.sub(r"\[([a-z]+)\d?\]", respell, template)


def reference(text: str, spans: Iterable[Act]) -> str:
    """A human reply with a placeholder for each marked span, overlaps and don't-cares aside."""
    pieces = [text]  # text at the even positions, placeholders between
    for span in spans:
        if span.value == DONTCARE or not span.text:
            continue
        # A span's text is tokenised ("king 's"), and its positions count words that the corpus lacks.
        written = r"\s*".join(map(re.escape, span.text.split()))
        pattern = re.compile(rf"(?<!\w){written}(?!\w)", re.I)
        for index in range(0, len(pieces), 2):
            if match := pattern.search(piece := pieces[index]):
                pieces[index : index + 1] = [piece[: match.start()], f"[{span.slot}]", piece[match.end() :]]
                break
    return "".join(pieces)
