"""Words as patterns see them: a number is one token however it is spelt, and slips are mended."""

import re
from collections.abc import Sequence
from functools import lru_cache

import msgspec

from service.schema.calendar import WEEKDAYS
from service.understanding.marks.words import CACHED_WORDS, Speller, Word

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_CARDINALS = {word: n for n, word in enumerate(_SMALL)} | {word: 20 + 10 * n for n, word in enumerate(_TENS)}
_IRREGULAR = {"first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12}
_ORDINALS = _IRREGULAR | {
    f"{word.replace('ty', 'tie')}th": n for word, n in _CARDINALS.items() if n not in _IRREGULAR.values()
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_FIGURES = re.compile(r"(\d{1,9})(st|nd|rd|th)?")

_ABBREVIATED = {name[:3]: name for name in (*MONTHS, *WEEKDAYS) if name != "may"} | {
    "sept": "september",
    "tues": "tuesday",
    "weds": "wednesday",
    "thur": "thursday",
    "thurs": "thursday",
    "min": "minute",
    "mins": "minute",
    "hr": "hour",
    "hrs": "hour",
}
_NOT_DAYS = frozenset((("the", "sun"), *((word, "sat") for word in ("i", "we", "he", "she", "they"))))
_UNITS = ("minute", "hour", "day", "night", "week", "fortnight", "month", "year")
_SAME = (
    _ABBREVIATED
    | {
        f"{word}s": word
        for word in (*_UNITS, *WEEKDAYS, "morning", "afternoon", "evening", "valentine", "patrick")
    }
    | dict.fromkeys(("tmrw", "tmr", "tmw", "tomoz", "tomo", "tomoro", "2moro", "2morrow"), "tomorrow")
    | {"tdy": "today", "2nite": "tonight", "morn": "morning"}
    | {"arvo": "afternoon", "yr": "year", "yrs": "year", "mth": "month", "mths": "month", "wknd": "weekend"}
    | {"labour": "labor", "\\": "/"}
    | dict.fromkeys(("til", "till", "untill", "thru", "through"), "until")
    | {"tonite": "tonight", "nite": "night", "nites": "night", "wk": "week", "wks": "week", "ppl": "people"}
    | {"o'clock": "oclock", "&": "and", "+": "plus", "@": "at", "xmas": "christmas", "\u2013": "-"}
    | {"fourty": "forty", "nineth": "ninth", "midday": "noon", "nxt": "next", "st": "saint"}
)
_MENDED = (*WEEKDAYS, *MONTHS, *_CARDINALS, "tomorrow", "tonight", "today", "morning", "afternoon", "evening")
_SPELLER = Speller((*_MENDED, "people", "adults", "children", "nights", "minutes", "quarter", "weekend"))
_ROUGH = frozenset((*_SMALL, "noon", "midnight"))  # "sevenish"
_SHORTEST_MENDED = 5
_BETWEEN_DIGITS = {":": "colon", ";": "colon", ".": "dot", "-": "dash", "/": "slash"}
_BEFORE_DIGITS = frozenset(
    (*MONTHS, *WEEKDAYS, "at", "for", "on", "by", "to", "and", "after", "before", "from", "h", "t", "x", "no")
) | {"am", "pm", "gbp", "usd", "eur"}


class Token(msgspec.Struct, frozen=True, gc=False):
    """A number's key gives its form: "7", "07", "#3" or "#4" for so many digits, "=7" in words, "7th"."""

    key: str
    text: str
    start: int
    end: int
    value: int | None = None


def figures(low: int, high: int) -> set[str]:
    return {key for n in range(low, high + 1) for key in (str(n), f"{n:02}")}


def spelt(low: int, high: int) -> set[str]:
    return {f"={n}" for n in range(low, high + 1)}


def ordinals(low: int, high: int, prefix: str = "") -> set[str]:
    return {f"{prefix}{n}th" for n in range(low, high + 1)}


def tokenize(words: Sequence[Word]) -> list[Token]:
    tokens: list[Token] = []
    for index, word in enumerate(words):
        key, value = _read(word.text)
        is_glued = index > 0 and words[index - 1].end == word.start
        if is_glued and key in _BETWEEN_DIGITS:
            before, after = words[index - 1].text, words[index + 1 : index + 2]
            is_inside = bool(after) and after[0].start == word.end
            if is_inside and before.isdecimal() and after[0].text[:1].isdecimal():
                key = _BETWEEN_DIGITS[key]
            elif is_inside and (key in "-/" or (before.isdecimal() and after[0].text in ("am", "pm"))):
                continue  # "twenty-one", "9.am"
            elif key == "." and (before in _ABBREVIATED or before == "st"):
                continue
        elif is_glued and value is not None and _is_code(words[index - 1]):
            key, value = "", None
        elif index and (words[index - 1].text, word.text) in _NOT_DAYS:
            key = ""
        token = Token(key, word.text, word.start, word.end, value)
        tokens.append(_join(tokens, token) if value is not None or key in _SCALES else token)
    return tokens


def is_of_calendar(word: str) -> bool:
    return _read(word)[0] in (*MONTHS, *WEEKDAYS, "today", "tonight", "tomorrow")


def _is_code(before: Word) -> bool:
    """Whether digits that touch this word are part of a name, as in "Studio54"."""
    return before.text.isalpha() and _read(before.text)[0] not in _BEFORE_DIGITS


@lru_cache(CACHED_WORDS)
def _read(word: str) -> tuple[str, int | None]:
    if digits := _FIGURES.fullmatch(word.replace(",", "")):
        value, length = int(digits[1]), len(digits[1])
        if digits[2]:
            return f"{value}th", value
        if length == 4 and 1990 <= value < 2100:
            return "#year", value
        return (f"{value:0{length}}" if length < 3 else f"#{min(len(word), 5)}"), value
    if len(word) > 1 and "." in word:  # "p.m."
        return f"{word[0]}m", None
    if word.removesuffix("ish") in _ROUGH:
        word = word.removesuffix("ish")
    word = _SPELLER.correct(word) if len(word) >= _SHORTEST_MENDED and word not in _SAME else word
    word = _SAME.get(word, word)
    if word in _ORDINALS:
        return f"={_ORDINALS[word]}th", _ORDINALS[word]
    return (f"={_CARDINALS[word]}", _CARDINALS[word]) if word in _CARDINALS else (word, None)


def _join(tokens: list[Token], token: Token) -> Token:
    """Takes from `tokens` the start of a number that this token goes on with: "two hundred and" + "five"."""
    has_and = len(tokens) > 1 and tokens[-1].key == "and" and tokens[-2].key == "=many"
    last = tokens[-1 - has_and] if tokens else token
    so_far = 1 if last.key == "a" else last.value
    if last.key == "half" and token.key == "dozen":
        return Token("=6", "6", tokens.pop().start, token.end, 6)
    if not tokens or not so_far or last.key.endswith("th"):
        return token
    if token.key in _SCALES and not has_and:
        scale = _SCALES[token.key]
        if not 0 < so_far % 1000 < scale:
            return token
        value = so_far + so_far % 1000 * (scale - 1)
        if last.key == "a" and len(tokens) > 1 and tokens[-2].key == "half":
            last, value = tokens.pop(-2), value // 2
    elif token.value and token.key[0] == last.key[0] == "=" and _has_room(so_far, token.value):
        value = so_far + token.value
    else:
        return token
    del tokens[-1 - has_and :]
    key = f"={value}th" if token.key.endswith("th") else f"={value}" if value < 100 else "=many"
    return Token(key, str(value), last.start, token.end, value)


def _has_room(so_far: int, more: int) -> bool:
    return so_far % 100 == 0 or (so_far % 100 >= 20 and so_far % 10 == 0 and more < 10)
