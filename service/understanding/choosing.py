"""Which of the decisions that the network leans to are taken. `found` is likeliest first, throughout."""

from collections.abc import Sequence

from service.dialogue.commands import REFUSALS, Signal
from service.schema import Role
from service.understanding.decisions import PICKS_BOOKING, SORTS, UNHELD, USES, Decision, Verdict
from service.understanding.features import PROBE
from service.understanding.findings import BY_MEANING, Finding
from service.understanding.marks import Day, Period, Term, Time
from service.understanding.thresholds import Threshold
from service.understanding.utterance import Utterance, overlap

_CLAIMS = (*USES, *PICKS_BOOKING, Verdict.WORDS, Verdict.NOT_WORDS, Verdict.COMPARED)
_THRESHOLDS: dict[Decision, float] = {
    **dict.fromkeys((Verdict.ASK, Verdict.NOTE, Signal.UNSURE, *UNHELD), Threshold.CHEAP),
    **dict.fromkeys((Signal.START_OVER, Signal.FOREIGN), Threshold.CLEAR),
    Signal.EMERGENCY: Threshold.ALARM,
}


def raised(found: Sequence[Finding]) -> list[str]:
    """The domains that a request is about. The likeliest may lean on a clear decision of its own."""
    possible = [each for each in found if each.decision is Verdict.RAISED]
    domains = [each.probe.domain for each in possible if each.chance > Threshold.TAKEN]
    if possible and not domains and possible[0].chance > Threshold.POSSIBLE:
        own = (each for each in found if each.probe.domain == possible[0].probe.domain and each.probe.slot)
        domains = [each.probe.domain for each in own if each.chance > Threshold.CLEAR][:1]
    return [domain for domain in domains if domain]


def take(utterance: Utterance, found: Sequence[Finding], domains: Sequence[str]) -> list[Finding]:
    taken: list[Finding] = []
    for each in found:
        is_relevant = each.probe.domain in (None, *domains) or each.decision in PICKS_BOOKING
        is_outdone = any(compete(each, other) or _echoes(each, other) for other in taken)
        if is_relevant and not is_outdone and _support(each, found) > _threshold(utterance, each, found):
            taken.append(each)
    # A venue's name is a mark, and so the words that the network points to add nothing to it.
    return [each for each in taken if not any(_is_covered(each, other) for other in taken)]


def _support(finding: Finding, found: Sequence[Finding]) -> float:
    """Doubt over which kind of refusal it is, or which slot a value is for, is no doubt that there is one."""
    if finding.decision in REFUSALS:
        alike = [each for each in found if each.decision in REFUSALS]
    elif finding.decision in USES and finding.probe.mark:
        alike = [
            each
            for each in found
            if each.decision is finding.decision and each.probe.mark is finding.probe.mark
        ]
    else:
        return finding.chance
    return sum(each.chance for each in alike) if finding is alike[0] else finding.chance


def _threshold(utterance: Utterance, finding: Finding, found: Sequence[Finding]) -> float:
    """The reply shows a value that is taken, so less is asked of one that has no other likely use."""
    mark = finding.probe.mark
    if finding.decision in USES and mark and utterance.is_own(mark):
        others = (e for e in found if e.probe is finding.probe and e is not finding and e.decision in USES)
        return Threshold.TAKEN if any(e.chance > Threshold.POSSIBLE for e in others) else Threshold.CHEAP
    return _THRESHOLDS.get(finding.decision, Threshold.TAKEN)


def compete(a: Finding, b: Finding) -> bool:
    """Whether both lay claim to the same words. A number belongs to one thing only."""
    if not (
        a.span and b.span and a.decision in _CLAIMS and b.decision in _CLAIMS and overlap(a.span, b.span)
    ):
        return False
    first, second, marks = a.probe.slot, b.probe.slot, (a.probe.mark, b.probe.mark)
    if first is second:
        return all(isinstance(mark, Term) for mark in marks) or (not first and all(marks))
    if first and second and first.domain is not second.domain:
        # "Both in the east", or "book Nandos and a taxi there".
        is_alike = first.field.role is second.field.role
        return not (is_alike or (marks[0] is marks[1] and isinstance(marks[0], Term | Time)))
    # "Tonight" is a day and a time, and "from Friday to Sunday" a day and a number of nights.
    is_calendar = all(isinstance(mark, Day | Time | Period) for mark in marks)
    is_alike = bool(first and second and first.field.kind is second.field.kind) or not (first and second)
    return is_alike or not (is_calendar and any(isinstance(mark, Day) for mark in marks))


def _echoes(weaker: Finding, stronger: Finding) -> bool:
    """Whether the stronger accounts for the same words, which only one field, or none, can hold."""
    slot = weaker.probe.slot
    if (
        weaker.decision in SORTS
        and stronger.decision in SORTS
        and weaker.probe.domain == stronger.probe.domain
    ):
        return True  # a search has one order
    if slot and slot is stronger.probe.slot and slot.field.ranks and stronger.decision in SORTS:
        return weaker.decision is Verdict.IS  # "the least expensive"
    if not (weaker.span and stronger.span and overlap(weaker.span, stronger.span)):
        return False
    is_inside = stronger.span[0] <= weaker.span[0] and weaker.span[1] <= stronger.span[1]
    if weaker.decision in UNHELD and stronger.decision in _CLAIMS:
        return is_inside
    if weaker.decision is Verdict.WORDS and stronger.decision is Verdict.WISH:
        return is_inside
    if not {weaker.decision, stronger.decision} <= {*BY_MEANING, *UNHELD}:
        return False
    if not slot:
        return weaker.chance < Threshold.CLEAR or stronger.decision in UNHELD
    is_named = weaker.probe.flags & PROBE("field_named")
    is_vague = weaker.chance < (Threshold.SURE if slot.field.role is Role.OTHER else Threshold.TAKEN)
    return slot is not stronger.probe.slot and is_vague and not is_named


def _is_covered(pointed: Finding, marked: Finding) -> bool:
    if pointed.probe.mark or not (pointed.span and marked.span and marked.probe.mark):
        return False
    is_claim = pointed.decision in _CLAIMS and marked.decision in _CLAIMS
    return is_claim and pointed.probe.slot is marked.probe.slot and overlap(pointed.span, marked.span)
