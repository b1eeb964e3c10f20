"""Labels on real people's messages. Their text is not ours to keep, so a line holds only its lengths.

`star:12:5 <9>[<6>](date) {book}` labels the sixth event of STAR's dialogue 12.
"""

import re
from collections.abc import Callable

from training.data.outside import Outside
from training.data.people import CORPORA, message

_STORED = re.compile(rf"(?P<id>(?:{'|'.join(CORPORA)}):\S+) (?P<labels>.*)")
_LENGTH = re.compile(r"<(\d+)>")
_NOTATION = re.compile(r"(\[|\]\([^()]*\)|\{[^{}]*\}|\||\s+)")


def with_text(line: str, outside: Outside | None) -> str:
    """As a written line. Any other line is returned as it is."""
    if not (stored := _STORED.fullmatch(line)):
        return line
    if outside is None:
        return ""
    return _LENGTH.sub(_taker("".join(message(outside, stored["id"]).split())), stored["labels"])


def without_text(line: str, outside: Outside) -> str | None:
    """Of a line that has a message's id and then its labelled text. None if that is not the message's."""
    if not (stored := _STORED.fullmatch(line)):
        return line
    parts = _NOTATION.split(stored["labels"])
    if "".join(parts[::2]) != "".join(message(outside, stored["id"]).split()):
        return None
    parts[::2] = [f"<{len(each)}>" if each else "" for each in parts[::2]]
    return f"{stored['id']} {''.join(parts)}"


def _taker(letters: str) -> Callable[[re.Match[str]], str]:
    left = iter(letters)
    return lambda length: "".join(next(left) for _ in range(int(length[1])))
