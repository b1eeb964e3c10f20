"""Text from a town's files, as it is compared and as messages quote it."""

import json
import re
import tomllib
import unicodedata
from importlib.resources import files

WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))

_QUOTED_CHARACTERS = 40
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_FULL_WIDTH = (0x3000, *range(0xFF01, 0xFF5F), *range(0xFFE0, 0xFFE7))
_NARROW = {code: unicodedata.normalize("NFKC", chr(code)) for code in _FULL_WIDTH}


def any_of(words: str) -> str:
    """A pattern for one of the lists in words.toml."""
    return f"(?:{'|'.join(WORDS[words])})"


def narrow(text: str) -> str:
    """With plain characters for the full-width ones of a Chinese or Japanese keyboard."""
    return text if text.isascii() else text.translate(_NARROW)


def fold(text: str) -> str:
    """The same for texts that differ only in case, spacing or the style of an apostrophe."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'").split())


def plain(text: str) -> str:
    """The same for `ice_cream`, `Ice-cream` and `ice cream.` too."""
    return fold(re.sub("[_-]", " ", text)).removesuffix(".")


def words_of(name: str) -> list[str]:
    """Of a column or a file, however it joins them: `outdoor_seating`, `diet:vegan`, `PostCode`."""
    return [word.lower() for word in _WORD_BREAK.split(narrow(name)) if word]


def squash(name: str) -> str:
    """`leaveAt`, `LEAVEAT` and `leave_at` are one name."""
    return "".join(words_of(name))


def quote(value: object) -> str:
    """A value as JSON, on one line and short enough for an error message."""
    text = json.dumps(value, ensure_ascii=False, default=str).encode(errors="replace").decode()
    return text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}…"
