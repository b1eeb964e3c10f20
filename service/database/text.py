"""Text from a town's files, as it is compared and as messages quote it."""

import json
import re
import unicodedata

_QUOTED_CHARACTERS = 40
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


def fold(text: str) -> str:
    """The same for texts that differ only in case, spacing or the style of an apostrophe."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'").split())


def words_of(name: str) -> list[str]:
    """Of a column or a file, however it joins them: `outdoor_seating`, `diet:vegan`, `PostCode`."""
    return [word.lower() for word in _WORD_BREAK.split(name) if word]


def squash(name: str) -> str:
    """`leaveAt`, `LEAVEAT` and `leave_at` are one name."""
    return "".join(words_of(name))


def quote(value: object) -> str:
    """A value as JSON, on one line and short enough for an error message."""
    text = json.dumps(value, ensure_ascii=False, default=str).encode(errors="replace").decode()
    return text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}…"
