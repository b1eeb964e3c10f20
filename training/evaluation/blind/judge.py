"""Whether a turn had a case's outcome. It reads states, acts and requests, and never the English."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from service.dialogue.acts import Move
from service.dialogue.state import State
from service.errors import ConciergeError
from service.schema.constraints import exactly
from service.schema.slots import EITHER_TIME, slot
from training.evaluation.blind import bookings, searches
from training.evaluation.blind.clauses import Clause, field_named
from training.evaluation.blind.turn import ADMISSIONS, Turn

Check = Callable[[Clause, Turn], bool]

_ONLY_IF_EXPECTED = {Move.EMERGENCY: "emergency", Move.HANDOVER: "person"}
_TAKING_WORDS = ("best", "tells", "asks", "note")


class Verdict(NamedTuple):
    missed: tuple[str, ...]  # the parts that do not hold
    unasked: tuple[str, ...]  # what was done besides

    @property
    def faults(self) -> tuple[str, ...]:
        return (*(f"no {verb}" for verb in self.missed), *self.unasked)


def judge(alternatives: Sequence[Sequence[Clause]], turn: Turn) -> Verdict:
    """That of the alternative that comes closest."""
    verdicts = [_verdict(replace(turn, expected=parts)) for parts in alternatives]
    return min(verdicts, key=lambda verdict: len(verdict.faults))


def _verdict(turn: Turn) -> Verdict:
    for part in turn.expected:
        if part.verb not in _CHECKS or bool(part.words) != (part.verb in _TAKING_WORDS):
            raise ConciergeError(f"no outcome `{' '.join((part.verb, *part.words))}`")
    missed = tuple(part.verb for part in turn.expected if not _CHECKS[part.verb](part, turn))
    pointers = (move for move, verb in _ONLY_IF_EXPECTED.items() if turn.acts(move) and not turn.parts(verb))
    return Verdict(missed, (*bookings.unasked(turn), *pointers))


def _saying(*moves: str) -> Check:
    return lambda _, turn: bool(turn.acts(*moves))


def _asks(part: Clause, turn: Turn) -> bool:
    """A time to leave and a time to arrive answer the same question."""
    (key,) = part.words
    for act in turn.acts(Move.ASK_DETAIL, Move.ASK_FIELD, Move.ASK_RELAX):
        domain = turn.situation.town.schema[act.domain or ""]
        wanted = slot(domain, key) or field_named(domain, key)
        for asked in (slot(domain, each) for each in (*act.details, *act.fields)):
            if wanted and asked and (asked is wanted or {asked.role, wanted.role} <= {*EITHER_TIME}):
                return True
    return False


def _admits(_: Clause, turn: Turn) -> bool:
    is_described = any("description" in act.fields for act in turn.outcome.reply.acts)
    return is_described or bool(turn.acts(*ADMISSIONS, Move.QUOTE, Move.UNKNOWN, Move.NOT_BOOKABLE))


def _nothing(_: Clause, turn: Turn) -> bool:
    is_puzzled = not turn.outcome.reply.understood or (turn.acts(*ADMISSIONS) and not turn.parts("admits"))
    return not is_puzzled and _has_begun_nothing(turn)


def _offtopic(_: Clause, turn: Turn) -> bool:
    has_business = any(part.domain for part in turn.expected) or turn.parts("done")
    is_declined = turn.acts(Move.OFF_TOPIC, Move.ENGLISH_ONLY, *ADMISSIONS)
    return bool(is_declined and (has_business or _has_begun_nothing(turn)))


def _has_begun_nothing(turn: Turn) -> bool:
    """A booking that is under way may be dropped only at a goodbye, or if it was waiting for a yes."""
    before, after = turn.before, turn.after
    may_drop = before.pending or turn.acts(Move.FAREWELL) or turn.parts("dropped")
    drafts, earlier = ({draft.domain for draft in state.drafts} for state in (after, before))
    if after.choosing or not (drafts <= earlier if may_drop else drafts == earlier):
        return False
    for key, frame in after.frames.items():
        if key not in before.frames or not frame.details.items() <= before.frame(key).details.items():
            return False
    return all(_wishes(after, key, turn) == _wishes(before, key, turn) for key in after.frames)


def _wishes(state: State, domain: str, turn: Turn) -> object:
    """To settle on the row that was in focus is no new wish."""
    frame, row = state.frame(domain), turn.situation.row(turn.before.frame(domain).focus)
    wishes = searches.wishes_of(frame).items()
    return frame.order, {key: each for key, each in wishes if not row or each != exactly(row.name)}


_CHECKS: Mapping[str, Check] = {
    "done": bookings.done,
    "dropped": bookings.dropped,
    "undone": bookings.undone,
    "book": bookings.book,
    "change": bookings.change,
    "cancel": bookings.cancel,
    "note": bookings.note,
    "shows": bookings.shows,
    "search": searches.search,
    "best": searches.best,
    "about": searches.about,
    "tells": searches.tells,
    "other": searches.other,
    "asks": _asks,
    "admits": _admits,
    "nothing": _nothing,
    "offtopic": _offtopic,
    "which": _saying(Move.ASK_WHICH, Move.ASK_MEANT, Move.ASK_PICK),
    "total": _saying(Move.TOTAL, Move.NO_TOTAL, Move.NO_BASIS),
    "times": _saying("free_times"),
    "person": _saying(Move.HANDOVER),
    "emergency": _saying(Move.EMERGENCY),
}
