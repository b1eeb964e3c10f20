"""Turns a derivation into text as someone would type it, and finds where each mention has come to lie."""

import re
from collections.abc import Callable, Collection
from random import Random

from training.tracker.example import Span
from training.tracker.grammar.towns import plural

FIRST_FENCE = 0xF0000

_F = "[\U000f0000-\U000ffffd]"
_FENCE = re.compile(_F)
_SPACES = re.compile(rf" ({_F}*) +")
_BEFORE_STOP = re.compile(rf"[ ,]+({_F}*[,.?!])")
_STOPS = re.compile(rf"([.?!]{_F}*)[,.?]")
_ARTICLE = re.compile(rf"\b([Aa])({_F}* {_F}*(?:[aeioAEIO]|u[nmp][^i]|8|11\b|18\b))(?!ne\b|uro)")
_VERB = re.compile(rf"\^({_F}*)(\w+)")
_IRREGULAR = {"have": "has", "do": "does"}
_SENTENCE = re.compile(rf"(^{_F}*|(?<!\.m)[.?!]{_F}* {_F}*)([a-z])")
_PUNCTUATION = re.compile(rf"(?<!\.m)[,.?!]+(?={_F}*(?: |$))|'")
_WORD = re.compile(r"[A-Za-z]{4,}")
_SHORT = {
    "you": "u",
    "please": "pls",
    "thanks": "thx",
    "are": "r",
    "people": "ppl",
    "want to": "wanna",
    "with": "w/",
    "and": "&",
    "okay": "k",
    "restaurant": "resturant",
    "something": "smth",
}
_SHORTENED = re.compile(rf"\b(?:{'|'.join(_SHORT)})\b(?!')")
_ARTICLES = re.compile(r"\b(?:an?|the) ")


def _tidied(text: str) -> str:
    """Mends the joints between phrasings. A verb after `^` takes the third person."""
    text = _SPACES.sub(r" \1", _SPACES.sub(r" \1", text)).strip(" ,")
    text = _ARTICLE.sub(r"\1n\2", _STOPS.sub(r"\1", _BEFORE_STOP.sub(r"\1", text)))
    return _VERB.sub(lambda match: match[1] + _IRREGULAR.get(match[2], plural(match[2])), text)


def type_out(rng: Random, derived: str, exact: Collection[str]) -> tuple[str, dict[str, Span]]:
    """Words between fences that are `exact` keep their spelling, since they are values."""
    text = _tidied(derived)
    manner = rng.random()
    if manner < 0.5:
        text = _SENTENCE.sub(lambda match: match[1] + match[2].upper(), text)
        text += "." if rng.random() < 0.5 and _FENCE.sub("", text)[-1:].isalnum() else ""
    elif manner < 0.85:
        text = text.lower()
    elif manner < 0.865:
        text = text.upper()
    habits: list[tuple[float, Callable[[str], str]]] = [
        (0.6 if 0.5 <= manner < 0.85 else 0.1, lambda words: _PUNCTUATION.sub("", words)),
        (0.03, lambda words: words.replace("'", "\N{RIGHT SINGLE QUOTATION MARK}")),
        (0.04, lambda words: _SHORTENED.sub(lambda match: _SHORT[match[0]], words)),
        (0.03, lambda words: _ARTICLES.sub("", words)),
        (0.1, lambda words: _WORD.sub(lambda match: _slip(rng, match[0]), words)),
    ]
    chosen = [habit for chance, habit in habits if rng.random() < chance]
    typed, spans = "", {}
    starts: dict[str, int] = {}
    for index, piece in enumerate(re.split(f"({_F})", text)):
        if index % 2 == 0:
            for habit in () if any(fence in exact for fence in starts) else chosen:
                piece = habit(piece)
            typed += piece.lstrip() if typed[-1:] in ("", " ") else piece
        elif piece in starts:
            spans[piece] = _trimmed(typed, starts.pop(piece))
        else:
            starts[piece] = len(typed)
    return typed.rstrip(), spans


def _trimmed(typed: str, start: int) -> Span:
    words = typed[start:].rstrip(" ,.?!")
    return start + len(words) - len(words.lstrip(" ,")), start + len(words)


def _slip(rng: Random, word: str) -> str:
    if rng.random() > 0.2:
        return word
    at = rng.randrange(1, len(word) - 1)
    slips = (word[at + 1] + word[at], word[at + 1], word[at] * 2 + word[at + 1])
    return word[:at] + rng.choice(slips) + word[at + 2 :]
