"""Visitors write several sentences at a time, and most written lines have one. This makes up for that."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from random import Random

from training.tracker.written.notation import ANY, Label, Line, Piece, WrittenRequest
from training.tracker.written.traits import (
    ACKNOWLEDGEMENTS,
    ANYWHERE,
    DISCUSSING,
    READ_BACKS,
    after,
    only_asks,
    stands_alone,
    text_of,
    words_of,
)

_JOINTS = ("", "", "", "and ", "and ", "also ", "and also ", "oh and ", "then ", "now ", "plus ")
_QUESTION_JOINTS = ("", "", "", "and ", "And ", "and ", "also ", "Oh and ")
_FINAL = frozenset({"bye", "foreign", "start-over", "unsure", *ANYWHERE})

# Of the lines that could have one, in each pass.
_QUESTIONED, _JOINED, _REMARKED = 0.4, 0.15, 0.1
_LONGEST_PART = 22  # words
_USUAL_WORDS, _FEWEST_DRAWS, _MOST_DRAWS = 12, 0.35, 4


def by_length(lines: Sequence[Line], rng: Random) -> list[Line]:
    """A long line is drawn several times in a pass, and a short one only in some passes."""
    draws = [max(_FEWEST_DRAWS, (len(words_of(line)) / _USUAL_WORDS) ** 1.5) for line in lines]
    return [
        line
        for lap in range(_MOST_DRAWS)
        for line, wanted in zip(lines, draws, strict=True)
        if rng.random() < wanted - lap
    ]


def lengthened(lines: Sequence[Line], rng: Random) -> list[Line]:
    """Some of the lines, each with a question, another subject or a remark from other lines."""
    parts = [line for line in lines if len(words_of(line)) <= _LONGEST_PART]
    questions = defaultdict(list)
    for line in parts:
        if line.scene[-1].name in ("offered", "told", "booked") and only_asks(line):
            questions[line.scene[-1].domain].append(line.requests[0])
    openings = [line for line in parts if line.scene[-1].name == "opening" and stands_alone(line)]
    remarks = [text_of(line) for line in parts if _is_remark(line)]

    firsts = list(filter(_can_go_on, parts))
    asked = [each for line in firsts for each in _questioned(line, questions, rng)]
    longer = [*asked, *_joined([*firsts, *asked], openings, rng)]
    idle = (line for line in (*firsts, *longer) if line.scene[-1].name not in READ_BACKS)
    return [
        *longer,
        *(_remarked(e, rng.choice(remarks), rng) for e in idle if remarks and rng.random() < _REMARKED),
    ]


def _questioned(
    line: Line, questions: Mapping[str | None, Sequence[WrittenRequest]], rng: Random
) -> Iterator[Line]:
    """A question about the row is a request of its own after a yes, and else is more of the same request."""
    step, request = line.scene[-1], line.requests[-1]
    fitting = questions.get(step.domain) if step.name in (*DISCUSSING, "listed") else None
    if not fitting or request.domain or rng.random() > _QUESTIONED:
        return
    question = after(rng.choice(_QUESTION_JOINTS), rng.choice(fitting))
    *earlier, last = _ended(line, rng)
    is_about_row = only_asks(line) or any(label.verb == "pick" for label in request.labels)
    if request.acts - {"thank"} == {"yes"}:
        yield line._replace(requests=(*earlier, last, question))
    elif is_about_row or (request.acts == {"book"} and step.name not in READ_BACKS):
        pieces = (*last.pieces, Piece(" "), *question.pieces)
        yield line._replace(requests=(*earlier, last._replace(pieces=pieces)))


def _joined(lines: Sequence[Line], openings: Sequence[Line], rng: Random) -> Iterator[Line]:
    """A message, and then another about something else."""
    for scene, group in groupby(lines, lambda line: line.scene) if openings else ():
        own = list(group)
        taken = {*(step.domain for step in scene), *(each for line in own for each in line.domains())}
        start = rng.randrange(len(openings))  # neighbours share their domains, which keeps the town small
        seconds = (each for each in openings[start : start + 20] if taken.isdisjoint(each.domains()))
        if (ANY not in taken or scene[-1].name in READ_BACKS) and rng.random() < _JOINED:
            for first, (_, _, (second, *rest)) in zip(own, seconds, strict=False):
                yield first._replace(
                    requests=(*_ended(first, rng), after(rng.choice(_JOINTS), second), *rest)
                )


def _remarked(line: Line, remark: str, rng: Random) -> Line:
    aside = Piece(remark.rstrip(".!"), (Label("aside", ""),))
    if rng.random() < 0.6:
        first, *rest = line.requests
        return line._replace(
            requests=(first._replace(pieces=(Piece(""), aside, Piece(". "), *first.pieces)), *rest)
        )
    *earlier, last = _ended(line, rng)
    return line._replace(requests=(*earlier, last._replace(pieces=(*last.pieces, Piece(" "), aside))))


def _ended(line: Line, rng: Random) -> list[WrittenRequest]:
    *earlier, last = line.requests
    stop = "" if text_of(line).endswith((*".?!,",)) else rng.choice("??." if only_asks(line) else ".,.")
    return [*earlier, last._replace(pieces=(*last.pieces, Piece(stop)))]


def _can_go_on(line: Line) -> bool:
    acts = frozenset().union(*(each.acts for each in line.requests))
    labels = [label for each in line.requests for label in each.labels]
    is_business = acts - {"thank", "greet"} or any(each.verb != "aside" for each in labels)
    is_mere_okay = words_of(line)[0] in (each.strip(" ,.").lower() for each in ACKNOWLEDGEMENTS)
    return bool(is_business) and not (acts & _FINAL or is_mere_okay or any(e.is_shared for e in labels))


def _is_remark(line: Line) -> bool:
    request, *others = line.requests
    is_bare = request.acts == {"remark"} and all(each.verb == "aside" for each in request.labels)
    return is_bare and not others and len(words_of(line)) > 3
