"""Lines that follow from written ones, so that the network goes by the words and not by the scene.

Without them, any talk at a read-back looks like a yes or a no, and a change of subject is hardly ever seen.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random

from training.tracker.written.notation import ANY, Line, Piece, Step, WrittenRequest

_READ_BACKS = ("read-back", "read-back", "cancel-read-back", "change-read-back")
_SEARCHING = ("offered", "told", "listed")
_DISCUSSING = ("offered", "told", "booked", "filling", "read-back")
_MAIN_DOMAINS = ("restaurant", "hotel", "train", "taxi", "attraction")

_ANYWHERE = frozenset({"remark", "off-topic", "unclear", "help", "person", "emergency"})
_ANSWERS = frozenset({"yes", "no", "decline", "unsure", "cancel", "change"})
_HOLDING_BACK = frozenset({"decline", "never-mind", "more", "list"})
_ASKING = frozenset({"ask", "whether", "question", "aside"})
_WISHING = frozenset({"", "not", "min", "max", "over", "under", "wish", "aside", "lowest", "highest"})
_DETAILS = frozenset({"date", "time", "people", "nights", "rooms", "name", "person", "phone", "email"})

_ANSWERED = ("yes", "yeah", "yep", "no", "nope", "nah", "ok", "okay", "sure", "right", "fine")
_ACKNOWLEDGEMENTS = ("Okay, ", "ok ", "okay ", "Right. ", "right, ", "Alright, ", "cool ")
_OPENINGS = (*_ACKNOWLEDGEMENTS, "yes ", "Yes, ", "yeah ", "fine, ", "Sure, ", "great, ", "yep ", "Good. ")
_JOINTS = ("", "", "and ", "and ", "also ", "and also ", "oh and ", "then ", "now ", "plus ")

# Of the lines that could give one, in each pass.
_MOVED, _JOINED, _AT_READ_BACK, _OPENED = 0.35, 0.2, 0.35, 0.6
_SHORT = 14  # words


def with_variants(lines: Sequence[Line], rng: Random) -> list[Line]:
    groups = [list(own) for _, own in groupby(lines, lambda line: line.scene)]
    placed = [each for own in groups for each in (_moved(own, rng) if rng.random() < _MOVED else own)]
    no_yeses = [each for line in lines for each in _no_yes(line, rng) if rng.random() < _AT_READ_BACK]
    no_yeses.sort(key=lambda line: line.scene[-1].name)
    opened = [each for line in (*placed, *no_yeses) for each in _opened(line, rng)]
    return [*placed, *no_yeses, *opened, *_joined(groups, rng)]


def _moved(lines: Sequence[Line], rng: Random) -> list[Line]:
    """Those of one scene, with any that would mean the same in another put there."""
    *past, last = lines[0].scene
    if last.name == "opening":
        step = _elsewhere(lines, (*_SEARCHING, *_DISCUSSING, "idle"), rng)
        fits = _stands_alone
    elif last.name in _SEARCHING and rng.random() < 0.5:
        step, fits = last._replace(name=rng.choice(_SEARCHING)), _only_wishes
    elif last.name in ("offered", "told", "booked") and last.domain in (ANY, "restaurant", "hotel"):
        step, fits = last._replace(name=rng.choice(_DISCUSSING)), _only_asks
    else:
        return list(lines)
    scene = (*(each for each in past if each.domain), step)
    return [*(e for e in lines if not fits(e)), *(e._replace(scene=scene) for e in lines if fits(e))]


def _elsewhere(lines: Sequence[Line], names: Sequence[str], rng: Random) -> Step:
    """A step in a domain that none of the lines is about."""
    raised = {domain for line in lines for domain in line.domains()}
    domain = rng.choice([each for each in _MAIN_DOMAINS if each not in raised] or ["cafe"])
    return Step("offered" if domain == "attraction" else rng.choice(names), domain, ())


def _stands_alone(line: Line) -> bool:
    """Whether it opens subjects of its own, and leans on nothing before it."""
    return all(
        each.domain not in (None, ANY, "service", "cafe")
        and each.acts.isdisjoint({*_ANSWERS, "greet", "show"})
        for each in line.requests
    )


def _only_wishes(line: Line) -> bool:
    request, *others = line.requests
    is_wish = all(each.verb in _WISHING and each.key not in _DETAILS for each in request.labels)
    return is_wish and any(each.key for each in request.labels) and not (others or request.acts)


def _only_asks(line: Line) -> bool:
    request, *others = line.requests
    verbs = {each.verb for each in request.labels}
    return bool(verbs - {"aside"}) and verbs <= _ASKING and not (others or request.acts or request.domain)


def _joined(groups: Sequence[Sequence[Line]], rng: Random) -> Iterator[Line]:
    """A short message, and then another about something else."""
    later = [e for own in groups if own[0].scene[-1].name == "opening" for e in own if _is_short(e)]
    later = list(filter(_stands_alone, later))
    for own in groups if later else ():
        taken = {*(step.domain for step in own[0].scene), *(each for line in own for each in line.domains())}
        start = rng.randrange(len(later))  # neighbours share their domains, which keeps the town small
        seconds = (each for each in later[start : start + 20] if taken.isdisjoint(each.domains()))
        if ANY not in taken or own[0].scene[-1].name in _READ_BACKS:
            firsts = filter(_can_go_on, own) if rng.random() < _JOINED else ()
            for first, second in zip(firsts, seconds, strict=False):
                stop = "" if _text(first)[-1] in ".?!," else rng.choice(".,.")
                ended = first.requests[0]._replace(pieces=(*first.requests[0].pieces, Piece(stop)))
                yield first._replace(requests=(ended, _after(rng.choice(_JOINTS), second.requests[0])))


def _can_go_on(line: Line) -> bool:
    request = line.requests[0]
    is_business = request.acts - {"thank", "greet"} or any(each.key for each in request.labels)
    is_final = request.acts & {"bye", "foreign", "start-over", "unsure", *_ANYWHERE}
    is_mere_okay = _words(line)[0] in (each.strip(" ,.").lower() for each in _ACKNOWLEDGEMENTS)
    return _is_short(line) and bool(is_business) and not (is_final or is_mere_okay)


def _opened(line: Line, rng: Random) -> Iterator[Line]:
    """A short reply to a read-back means the same after an "okay", and a question is still no yes."""
    request, words = line.requests[0], _words(line)
    if line.scene[-1].name not in _READ_BACKS or not _is_short(line) or words[0] in _ANSWERED:
        return
    if _only_asks(line):
        yield line._replace(requests=(_after(rng.choice(_ACKNOWLEDGEMENTS), request),))
    elif request.acts and request.acts <= _ANSWERS | _HOLDING_BACK and words[1:] and rng.random() < _OPENED:
        yield line._replace(requests=(_after(rng.choice(_OPENINGS), request),))


def _no_yes(line: Line, rng: Random) -> Iterator[Line]:
    """Idle talk and refusals from other scenes, and an aside with no yes before it."""
    scene, request, last = (Step(rng.choice(_READ_BACKS), ANY, ()),), line.requests[0], line.scene[-1].name
    is_bare = (
        len(line.requests) == 1 and not request.domain and all(e.verb == "aside" for e in request.labels)
    )
    at_new_booking = (Step("read-back", ANY, ()),)
    if is_bare and len(request.acts) == 1 and request.acts <= _ANYWHERE and not request.labels:
        yield Line(line.place, scene, line.requests)
    elif is_bare and last in ("offered", "filling") and request.acts and request.acts <= _HOLDING_BACK:
        yield Line(line.place, at_new_booking, line.requests)
    elif is_bare and last == "booked" and request.acts == {"cancel"}:
        yield Line(line.place, at_new_booking, (request._replace(acts=frozenset({"no"})),))
    for piece in request.pieces if request.acts == {"yes"} else ():
        if [label.verb for label in piece.labels] == ["aside"] and len(piece.text.split()) > 3:
            yield Line(line.place, scene, (WrittenRequest((Piece(""), piece), None, frozenset({"remark"})),))


def _after(words: str, request: WrittenRequest) -> WrittenRequest:
    first, *rest = request.pieces  # the first has no label, and may be empty
    return request._replace(pieces=(Piece(words + first.text), *rest))


def _text(line: Line) -> str:
    return " ".join("".join(piece.text for piece in each.pieces) for each in line.requests)


def _words(line: Line) -> list[str]:
    return [each.strip(",.!") for each in _text(line).lower().split()]


def _is_short(line: Line) -> bool:
    return len(line.requests) == 1 and len(_text(line).split()) <= _SHORT
