"""Lines that follow from written ones, so that the network goes by the words and not by the scene.

Without them, any talk at a read-back looks like a yes or a no, and a change of subject is hardly ever seen.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random

from training.tracker.written.lengthening import by_length, lengthened
from training.tracker.written.notation import ANY, Line, Piece, Step, WrittenRequest
from training.tracker.written.traits import (
    ACKNOWLEDGEMENTS,
    ANSWERS,
    ANYWHERE,
    DISCUSSING,
    READ_BACKS,
    SEARCHING,
    after,
    only_asks,
    only_wishes,
    stands_alone,
    words_of,
)

_MAIN_DOMAINS = ("restaurant", "hotel", "train", "taxi", "attraction")

_HOLDING_BACK = frozenset({"decline", "never-mind", "more", "list"})

_ANSWERED = ("yes", "yeah", "yep", "no", "nope", "nah", "ok", "okay", "sure", "right", "fine")
_OPENINGS = (*ACKNOWLEDGEMENTS, "yes ", "Yes, ", "yeah ", "fine, ", "Sure, ", "great, ", "yep ", "Good. ")

# Of the lines that could give one, in each pass.
_MOVED, _AT_READ_BACK, _OPENED = 0.35, 0.35, 0.6
_SHORT = 14  # words


def with_variants(lines: Sequence[Line], rng: Random) -> list[Line]:
    groups = [list(own) for _, own in groupby(lines, lambda line: line.scene)]
    placed = [each for own in groups for each in (_moved(own, rng) if rng.random() < _MOVED else own)]
    no_yeses = [each for line in lines for each in _no_yes(line, rng) if rng.random() < _AT_READ_BACK]
    opened = [each for line in (*placed, *no_yeses) for each in _opened(line, rng)]
    return [*by_length([*placed, *no_yeses, *opened], rng), *lengthened(placed, rng)]


def _moved(lines: Sequence[Line], rng: Random) -> list[Line]:
    """Those of one scene, with any that would mean the same in another put there."""
    *past, last = lines[0].scene
    if last.name == "opening":
        step = _elsewhere(lines, (*SEARCHING, *DISCUSSING, "idle"), rng)
        fits = stands_alone
    elif last.name in SEARCHING and rng.random() < 0.5:
        step, fits = last._replace(name=rng.choice(SEARCHING)), only_wishes
    elif last.name in ("offered", "told", "booked") and last.domain in (ANY, "restaurant", "hotel"):
        step, fits = last._replace(name=rng.choice(DISCUSSING)), only_asks
    else:
        return list(lines)
    scene = (*(each for each in past if each.domain), step)
    return [*(e for e in lines if not fits(e)), *(e._replace(scene=scene) for e in lines if fits(e))]


def _elsewhere(lines: Sequence[Line], names: Sequence[str], rng: Random) -> Step:
    """A step in a domain that none of the lines is about."""
    raised = {domain for line in lines for domain in line.domains()}
    domain = rng.choice([each for each in _MAIN_DOMAINS if each not in raised] or ["cafe"])
    return Step("offered" if domain == "attraction" else rng.choice(names), domain, ())


def _opened(line: Line, rng: Random) -> Iterator[Line]:
    """A short reply to a read-back means the same after an "okay", and a question is still no yes."""
    request, words = line.requests[0], words_of(line)
    if line.scene[-1].name not in READ_BACKS or not _is_short(line) or words[0] in _ANSWERED:
        return
    if only_asks(line):
        yield line._replace(requests=(after(rng.choice(ACKNOWLEDGEMENTS), request),))
    elif request.acts and request.acts <= ANSWERS | _HOLDING_BACK and words[1:] and rng.random() < _OPENED:
        yield line._replace(requests=(after(rng.choice(_OPENINGS), request),))


def _no_yes(line: Line, rng: Random) -> Iterator[Line]:
    """Idle talk and refusals from other scenes, and an aside with no yes before it."""
    scene, request, last = (Step(rng.choice(READ_BACKS), ANY, ()),), line.requests[0], line.scene[-1].name
    is_bare = (
        len(line.requests) == 1 and not request.domain and all(e.verb == "aside" for e in request.labels)
    )
    at_new_booking = (Step("read-back", ANY, ()),)
    if is_bare and len(request.acts) == 1 and request.acts <= ANYWHERE and not request.labels:
        yield Line(line.place, scene, line.requests)
    elif is_bare and last in ("offered", "filling") and request.acts and request.acts <= _HOLDING_BACK:
        yield Line(line.place, at_new_booking, line.requests)
    elif is_bare and last == "booked" and request.acts == {"cancel"}:
        yield Line(line.place, at_new_booking, (request._replace(acts=frozenset({"no"})),))
    for piece in request.pieces if request.acts == {"yes"} else ():
        if [label.verb for label in piece.labels] == ["aside"] and len(piece.text.split()) > 3:
            yield Line(line.place, scene, (WrittenRequest((Piece(""), piece), None, frozenset({"remark"})),))


def _is_short(line: Line) -> bool:
    return len(line.requests) == 1 and len(words_of(line)) <= _SHORT
