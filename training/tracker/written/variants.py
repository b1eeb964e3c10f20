"""Lines that follow from written ones. Without them, any talk at a read-back looks like a yes."""

from collections.abc import Iterator, Sequence
from random import Random

from training.tracker.written.notation import ANY, Line, Piece, Step, WrittenRequest

_READ_BACKS = ("read-back", "read-back", "cancel-read-back", "change-read-back")
_IDLE = (frozenset({"remark"}), frozenset({"off-topic"}), frozenset({"unclear"}), frozenset({"help"}))
_ANSWERS = frozenset({"yes", "no", "decline", "unsure", "cancel", "change"})
_ANSWERED = ("yes", "yeah", "yep", "no", "nope", "nah", "ok", "okay", "sure", "right", "fine")
_OPENINGS = ("Okay, ", "ok ", "yes ", "Yes, ", "yeah ", "Right. ", "right, ", "fine, ", "Sure, ", "Alright, ")
_SHARE = 0.35  # of the lines that could give one, in each pass


def with_variants(lines: Sequence[Line], rng: Random) -> list[Line]:
    variants = [each for line in lines for each in _no_yes(line, rng) if rng.random() < _SHARE]
    opened = [each for line in lines for each in _opened(line, rng)]
    return [*lines, *opened, *sorted(variants, key=lambda line: line.scene[0].name)]


def _opened(line: Line, rng: Random) -> Iterator[Line]:
    """A short reply to a read-back means the same after an "okay"."""
    request = line.requests[0]
    words = "".join(piece.text for piece in request.pieces).lower().replace(",", " ").split()
    is_short_reply = line.scene[-1].name in _READ_BACKS and len(line.requests) == 1 and 1 < len(words) < 8
    if is_short_reply and request.acts <= _ANSWERS and request.acts and words[0] not in _ANSWERED:
        first, *rest = request.pieces
        pieces = (Piece(rng.choice(_OPENINGS) + first.text), *rest)
        yield from () if first.labels else [line._replace(requests=(request._replace(pieces=pieces),))]


def _no_yes(line: Line, rng: Random) -> Iterator[Line]:
    """An aside with no yes before it, and idle talk from another scene."""
    scene, request = (Step(rng.choice(_READ_BACKS), ANY, ()),), line.requests[0]
    if len(line.requests) == 1 and request.acts in _IDLE and not (request.domain or request.labels):
        yield Line(line.place, scene, line.requests)
    for piece in request.pieces if request.acts == {"yes"} else ():
        if [label.verb for label in piece.labels] == ["aside"] and len(piece.text.split()) > 3:
            yield Line(line.place, scene, (WrittenRequest((Piece(""), piece), None, frozenset({"remark"})),))
