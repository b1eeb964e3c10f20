"""What a written line's labels show of it, and so where else it would mean the same."""

from training.tracker.written.notation import ANY, Line, Piece, WrittenRequest

READ_BACKS = ("read-back", "read-back", "cancel-read-back", "change-read-back")  # as often as they are drawn
SEARCHING = ("offered", "told", "listed")
DISCUSSING = ("offered", "told", "booked", "filling", "read-back")

ANYWHERE = frozenset({"remark", "off-topic", "unclear", "help", "person", "emergency"})
ANSWERS = frozenset({"yes", "no", "decline", "unsure", "cancel", "change"})
ACKNOWLEDGEMENTS = ("Okay, ", "ok ", "okay ", "Right. ", "right, ", "Alright, ", "cool ")

_ASKING = frozenset({"ask", "whether", "question", "aside"})
_WISHING = frozenset({"", "not", "min", "max", "over", "under", "wish", "aside", "lowest", "highest"})
_DETAILS = frozenset({"date", "time", "people", "nights", "rooms", "name", "person", "phone", "email"})


def stands_alone(line: Line) -> bool:
    """Whether it opens subjects of its own, and leans on nothing before it."""
    return all(
        each.domain not in (None, ANY, "service", "cafe")
        and each.acts.isdisjoint({*ANSWERS, "greet", "show"})
        for each in line.requests
    )


def only_wishes(line: Line) -> bool:
    request, *others = line.requests
    is_wish = all(each.verb in _WISHING and each.key not in _DETAILS for each in request.labels)
    return is_wish and any(each.key for each in request.labels) and not (others or request.acts)


def only_asks(line: Line) -> bool:
    request, *others = line.requests
    verbs = {each.verb for each in request.labels}
    return bool(verbs - {"aside"}) and verbs <= _ASKING and not (others or request.acts or request.domain)


def text_of(line: Line) -> str:
    return " ".join("".join(piece.text for piece in each.pieces) for each in line.requests)


def words_of(line: Line) -> list[str]:
    return [each.strip(",.!") for each in text_of(line).lower().split()]


def after(words: str, request: WrittenRequest) -> WrittenRequest:
    first, *rest = request.pieces  # the first has no label, and may be empty
    return request._replace(pieces=(Piece(words + first.text), *rest))
