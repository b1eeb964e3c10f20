"""The yes-or-no facts that the network is told. None of them names a domain or a field."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from service.booking.record import Action
from service.dialogue.acts import Move
from service.schema import Shape
from service.understanding.context import Context

Floats = NDArray[np.float32]


class Features:
    """Names for the bits of an integer, which is the cheapest set to build for each of many probes."""

    def __init__(self, *names: str) -> None:
        self.names = names
        self._bits = {name: 1 << index for index, name in enumerate(names)}

    def __len__(self) -> int:
        return len(self.names)

    def __call__(self, *names: str, **conditions: object) -> int:
        flags = 0
        for name in names:
            flags |= self._bits[name]
        for name, holds in conditions.items():
            if holds:
                flags |= self._bits[name]
        return flags


def unpack(sets: Sequence[int], width: int) -> Floats:
    """(sets, width): the low bits of each."""
    size = (width + 7) // 8
    packed = np.frombuffer(b"".join([each.to_bytes(size, "little") for each in sets]), np.uint8)
    return np.unpackbits(packed.reshape(-1, size), axis=1, count=width, bitorder="little").astype(np.float32)


def _named(prefix: str, names: Iterable[object]) -> list[str]:
    return [f"{prefix}:{name}" for name in names]


# Spelt out, so that a new kind of mark or move does not change what a trained network is given.
_MARKS = (
    *("Term", "Number", "Money", "Party", "Position", "Duration", "Step"),
    *("Day", "Time", "Period", "Phone", "Email", "Reference"),
)
_KINDS = ("name", "choice", "flag", "number", "hours", "text", "place", "date", "time")
ROLES = (
    *("other", "category", "style", "area", "price", "rating", "address", "postcode", "phone", "email"),
    *("website", "origin", "destination", "departs", "arrives", "duration", "vehicle", "date", "time"),
    *("party", "nights", "person", "rooms", "staff"),
)
_FITS = ("exact", "alias", "misspelt", "partial")
_MOVES = {
    "offer": (Move.OFFER,),
    "list": (Move.LIST,),
    "inform": (Move.INFORM, Move.SHARED, Move.UNKNOWN, Move.OPEN, Move.CLOSED, Move.DISTANCE),
    "no_match": (Move.NO_MATCH, Move.NO_MORE),
    "done": (Move.DONE, Move.REQUESTED, Move.ALREADY_BOOKED),
    "status": (Move.STATUS,),
    "refused": (Move.REFUSED, Move.PAST, Move.WRONG_WEEKDAY, Move.OUT_OF_RANGE, Move.SAME_PLACE),
    "ask_more": (Move.ASK_MORE,),
    "ask_field": (Move.ASK_FIELD,),
    "ask_relax": (Move.ASK_RELAX,),
    "ask_pick": (Move.ASK_PICK,),
    "ask_suits": (Move.ASK_SUITS,),
    "ask_meant": (Move.ASK_MEANT,),
    "ask_book": (Move.ASK_BOOK,),
    "ask_detail": (Move.ASK_DETAIL,),
    "ask_consent": (Move.ASK_CONSENT, Move.READ_BACK),
    "ask_which": (Move.ASK_WHICH,),
    "ask_change": (Move.ASK_CHANGE,),
    "ask_alternative": (Move.ASK_ALTERNATIVE,),
}

CONTEXT = Features(*_MOVES, *_named("action", Action), "domain", "filling", "listed", "booking", "bookings")
TOKEN = Features(
    *_named("mark", _MARKS),
    *_named("fit", _FITS),
    *("starts", "domain_word", "field_word", "choice", "name", "place"),
)
PROBE = Features(
    *_named("about", ("message", "domain", "rest", "slot", "mark", "option", "row", "source", "booking")),
    # Its domain
    *_named("shape", Shape),
    *("bookable", "current", "filling", "searched", "has_focus", "has_list", "has_booking", "replied"),
    *("only_domain", "domain_named", "domain_valued", "follows"),
    # Its request
    *("later_request", "several_requests"),
    # Its slot
    *_named("part", ("field", "detail", "near")),
    *_named("kind", _KINDS),
    *_named("role", ROLES),
    *("ranked", "asked", "asked_first", "stated", "is_set", "field_named", "field_valued"),
    # Its value
    *_named("mark", _MARKS),
    *_named("fit", _FITS),
    *("several", "unchanged", "of_focus", "of_list", "of_booking", "nested", "nests", "whole_message"),
    *("in_range", "zero", "one", "small", "large", "fraction", "lowest", "middle", "highest", "has_nights"),
    "elsewhere",  # in another request
    # Its row or source
    *_named("index", range(4)),
    *("last", "by_position", "by_name", "by_time", "by_value", "source_named", "source_known", "source_last"),
)
LINKS = ("inside", "field_word", "domain_word", "value")
"""How a probe stands to each token."""

_MOVE_FLAGS = {move: CONTEXT(name) for name, moves in _MOVES.items() for move in moves}


def context_flags(context: Context) -> int:
    flags = CONTEXT(
        domain=context.domain,
        filling=context.filling,
        listed=len(context.listed) > 1,
        booking=context.bookings,
        bookings=len(context.bookings) > 1,
    )
    for act in context.said:
        flags |= _MOVE_FLAGS.get(act.move, 0)
        if act.move is Move.READ_BACK and act.request:
            flags |= CONTEXT(f"action:{act.request.action}")
        elif act.move is Move.ASK_WHICH:
            flags |= CONTEXT(*_named("action", set(Action) & set(act.texts)))
    return flags
