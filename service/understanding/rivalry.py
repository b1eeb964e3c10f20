"""Decisions that cannot both be taken, because they rest on the same words."""

from service.schema import Role
from service.understanding.chances import CERTAIN, CLEAR, LIKELY
from service.understanding.decisions import PICKS_BOOKING, SORTS, USES, Verdict
from service.understanding.features import PROBE
from service.understanding.findings import BY_MEANING, TAGS, Finding
from service.understanding.marks import Day, Period, Term, Time
from service.understanding.scene import overlap

_CLAIMS = (*USES, *PICKS_BOOKING, Verdict.WORDS, Verdict.NOT_WORDS, Verdict.COMPARED)


def compete(a: Finding, b: Finding) -> bool:
    """Whether both lay claim to the same words. A number belongs to one thing only."""
    if not (
        a.span and b.span and a.decision in _CLAIMS and b.decision in _CLAIMS and overlap(a.span, b.span)
    ):
        return False
    first, second, marks = a.probe.slot, b.probe.slot, (a.probe.mark, b.probe.mark)
    if first is second:
        return all(isinstance(mark, Term) for mark in marks)
    if first and second and first.domain is not second.domain:
        # "Both in the east", or "book Nandos and a taxi there".
        is_alike = first.field.role is second.field.role
        return not (is_alike or (marks[0] is marks[1] and isinstance(marks[0], Term | Time)))
    # "Tonight" is a day and a time, and "from Friday to Sunday" a day and a number of nights.
    is_calendar = all(isinstance(mark, Day | Time | Period) for mark in marks)
    is_alike = bool(first and second and first.field.kind is second.field.kind) or not (first and second)
    return is_alike or not (is_calendar and any(isinstance(mark, Day) for mark in marks))


def echoes(weaker: Finding, stronger: Finding) -> bool:
    """Whether the stronger accounts for the same words, which only one field, or none, can hold."""
    slot = weaker.probe.slot
    if slot and slot is stronger.probe.slot and slot.field.ranks and stronger.decision in SORTS:
        return weaker.decision is Verdict.IS  # "the least expensive"
    if not (weaker.span and stronger.span and overlap(weaker.span, stronger.span)):
        return False
    is_inside = stronger.span[0] <= weaker.span[0] and weaker.span[1] <= stronger.span[1]
    if weaker.decision in TAGS and stronger.decision in _CLAIMS:
        return is_inside
    if weaker.decision is Verdict.WORDS and stronger.decision is Verdict.WISH:
        return is_inside
    if not {weaker.decision, stronger.decision} <= {*BY_MEANING, *TAGS}:
        return False
    if not slot:
        return weaker.chance < CLEAR
    is_named = weaker.probe.flags & PROBE("field_named")
    is_vague = weaker.chance < (CERTAIN if slot.field.role is Role.OTHER else LIKELY)
    return slot is not stronger.probe.slot and is_vague and not is_named


def is_covered(pointed: Finding, marked: Finding) -> bool:
    if pointed.probe.mark or not (pointed.span and marked.span and marked.probe.mark):
        return False
    is_claim = pointed.decision in _CLAIMS and marked.decision in _CLAIMS
    return is_claim and pointed.probe.slot is marked.probe.slot and overlap(pointed.span, marked.span)
