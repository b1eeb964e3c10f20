"""Text to tokens, the same way in training and in serving, and text made safe to show."""

import re
import unicodedata

# Tokens that inflect the placeholder before them: "[type] -s", "[pricerange] -ly priced".
PLURAL = "-s"
ADVERB = "-ly"

_APOSTROPHES = str.maketrans("\u2018\u2019`", "'''")

# A bracket is always a token of its own, so nothing that a user types can pass for a placeholder.
_TOKEN = re.compile(r"\d+(?:[:.]\d+)+|[^\W_]+(?:'[^\W\d_]+)*|\S")

_SHAPES = re.compile(
    r"(?P<time>\d?\d:\d\d)|(?P<decimal>\d+\.\d+)|(?P<number>\d+)|(?P<code>(?=.*\d)\w{5,})",
)


def tokenize(text: str) -> list[str]:
    """Lowercase words and marks. "don't", "17:15" and "10.10" each stay one token."""
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).lower().translate(_APOSTROPHES))


def shape(token: str) -> str:
    """The class of a time, number or code, such as `<time>`; any other token as it is."""
    match = None if token.isalpha() else _SHAPES.fullmatch(token)
    return f"<{match.lastgroup}>" if match else token


def placeholder(slot: str) -> str:
    return f"[{slot}]"


def is_placeholder(token: str) -> bool:
    return len(token) > 2 and token[0] == "[" and token[-1] == "]"


def printable(text: str) -> str:
    """One line with no control character, so that it can neither steer a terminal nor pass for two lines."""
    return "".join(character if character.isprintable() else " " for character in text)
