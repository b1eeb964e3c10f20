"""Which of the decisions that the network leans to are taken."""

import re
from collections.abc import Sequence

from service.schema import Kind, Role
from service.understanding.commands import Signal
from service.understanding.decisions import HALVES, PICKS_BOOKING, SORTS, USES, Verdict
from service.understanding.features import PROBE
from service.understanding.findings import BY_MEANING, TAGS, Finding
from service.understanding.marks import Day, Fit, Mark, Number, Period, Step, Term, Time
from service.understanding.scene import Scene, overlap
from service.understanding.slots import Part

# Chances, chosen on dev.
POSSIBLE = 0.2  # a decision above this that is not taken leaves doubt
CAUTIOUS = 0.35  # is enough where to be wrong costs less than to say nothing
LIKELY = 0.5
ORDERED = 0.65  # to book, change or cancel, or to say yes
CLEAR = 0.75  # a decision that is taken below this leaves doubt too
CERTAIN = 0.9  # to book or to say yes, with no doubt left

_THRESHOLDS = {
    **dict.fromkeys((Signal.EMERGENCY, Verdict.ASK, *TAGS), CAUTIOUS),
    **dict.fromkeys((Verdict.BOOK, Verdict.CHANGE, Verdict.CANCEL, Signal.YES, Signal.START_OVER), ORDERED),
}
_ASKS = re.compile(r"\W*(?:what time|when) (?:do|does|is|are)\b", re.IGNORECASE)
_PREPOSITIONS = {Role.ORIGIN: "from", Role.DESTINATION: "to"}
_WHOLE = (Fit.EXACT, Fit.ALIAS)
_CLAIMS = (*USES, *PICKS_BOOKING, Verdict.WORDS, Verdict.NOT_WORDS, Verdict.COMPARED)


def raised(scene: Scene, found: Sequence[Finding]) -> list[str]:
    """`found` is likeliest first, here and below. A further domain needs words of its own."""
    possible = [each for each in found if each.decision is Verdict.RAISED and each.chance > POSSIBLE]
    if not possible:
        return []

    def has_grounds(domain: str | None, least: float, *, is_marked: bool) -> bool:
        own = (each for each in found if each.probe.slot and each.probe.domain == domain)
        return any(each.chance > least and (each.probe.mark or not is_marked) for each in own)

    first, *others = possible
    if first.chance <= LIKELY and (others or not has_grounds(first.probe.domain, CLEAR, is_marked=False)):
        return []
    domains = [first.probe.domain]
    for each in others:
        domain = each.probe.domain
        is_spoken_of = scene.named[domain or "", None] or has_grounds(domain, LIKELY, is_marked=True)
        if each.chance > (LIKELY if is_spoken_of else CERTAIN):
            domains.append(domain)
    return [domain for domain in domains if domain]


def take(scene: Scene, found: Sequence[Finding], domains: Sequence[str]) -> list[Finding]:
    taken: list[Finding] = []
    for each in found:
        is_relevant = each.probe.domain in (None, *domains) or each.decision in PICKS_BOOKING
        is_outdone = any(compete(each, other) or _echoes(each, other) for other in taken)
        if is_relevant and not is_outdone and each.chance > _threshold(scene, each, found, taken):
            taken.append(each)
    # A venue's name is a mark, and so the words that the network points to add nothing to it.
    return [each for each in taken if not any(_is_covered(each, other) for other in taken)]


def _threshold(scene: Scene, finding: Finding, found: Sequence[Finding], taken: Sequence[Finding]) -> float:
    mark, decision = finding.probe.mark, finding.decision
    kind = finding.probe.slot.field.kind if finding.probe.slot else None
    if (
        isinstance(mark, Term)
        and any(each.field is None for each in mark.meanings)
        and decision is Verdict.IS
    ):
        return CLEAR if _may_be_kind(scene, finding) else 1  # "a hotel" is seldom the type
    if decision is Verdict.IS and mark and finding.probe.slot and finding.probe.slot.part is Part.NEAR:
        return POSSIBLE  # the reply names the landmark
    if decision is Verdict.IS and _is_answer(scene, finding, found):
        return POSSIBLE
    if decision is Verdict.IS and _is_plain_choice(finding, found):
        return CAUTIOUS  # the reply shows what was searched for
    if decision is Verdict.IS and _is_only_use(finding, found):
        if isinstance(mark, Day) and kind is Kind.DATE:
            return POSSIBLE / 2  # it will be read back
        if isinstance(mark, Time) and kind is Kind.TIME:
            return CAUTIOUS
        if isinstance(mark, Number) and _counts_domain(scene, finding):
            return CAUTIOUS
        if isinstance(mark, Term) and _is_pointed_to(scene, finding):
            return POSSIBLE
    if decision in (Verdict.PLUS, Verdict.MINUS) and isinstance(mark, Step) and _is_only_use(finding, found):
        return CAUTIOUS  # it will be read back
    if decision is Verdict.ASK and finding.probe.flags & PROBE("field_named") and _ASKS.match(scene.text):
        return POSSIBLE
    if decision is Verdict.NOW and any(_is_another_day(scene, each) for each in scene.marks):
        return 1  # "four days from now"
    if decision is Verdict.NOW and kind is Kind.DATE and _is_change(found):
        return 1  # "it's only me now"
    if decision is Verdict.CHANGE and any(_amends(scene, each) for each in taken):
        return POSSIBLE
    if decision is Verdict.CANCEL and any(
        f.decision is Verdict.TO_CANCEL and f.chance > CERTAIN for f in found
    ):
        return LIKELY
    if decision is Signal.EMERGENCY and any(each.probe.mark for each in taken):
        return LIKELY  # it would sweep aside a message that has been read as something else
    return _THRESHOLDS.get(decision, LIKELY)


def _is_change(found: Sequence[Finding]) -> bool:
    return any(each.decision is Verdict.CHANGE and each.chance > ORDERED for each in found)


def _may_be_kind(scene: Scene, finding: Finding) -> bool:
    """Not where the word is all that says which domain is meant."""
    domain, key = finding.probe.domain or "", finding.probe.slot.field.key if finding.probe.slot else None
    others = (scene.named[domain, None] | scene.valued[domain, key]) & ~finding.probe.links[0]
    return bool(others) or scene.context.domain == domain


def _is_answer(scene: Scene, finding: Finding, found: Sequence[Finding]) -> bool:
    """Whether it is a time or a day that was just asked for, and the network sees no other use for it."""
    mark, slot = finding.probe.mark, finding.probe.slot
    asked = (key for act in scene.context.said if act.move.is_question for key in (*act.fields, *act.details))
    if not (isinstance(mark, Day | Time | Period) and slot and slot.field.key in asked):
        return False
    rivals = (each for each in found if each is not finding and each.chance > POSSIBLE)
    return not any(compete(finding, each) for each in rivals) and not scene.is_negated(mark.start)


def _is_plain_choice(finding: Finding, found: Sequence[Finding]) -> bool:
    """Whether the words are just one of a field's values, and the network sees no other use for them."""
    mark, slot = finding.probe.mark, finding.probe.slot
    if not (isinstance(mark, Term) and mark.fit in _WHOLE and slot and slot.field.kind is Kind.CHOICE):
        return False
    return all(each is finding or each.chance < POSSIBLE for each in found if each.probe is finding.probe)


def _is_only_use(finding: Finding, found: Sequence[Finding]) -> bool:
    """Of its mark."""
    others = (each for each in found if each is not finding and each.probe.mark is finding.probe.mark)
    return all(each.chance < POSSIBLE or each.decision in HALVES for each in others)


def _counts_domain(scene: Scene, finding: Finding) -> bool:
    """Whether it is a party, and counts what the domain is called by: "two bikes"."""
    slot, end = finding.probe.slot, finding.span[1] if finding.span else 0
    is_counted = scene.token_set(end + 1, end + 2) & scene.named[finding.probe.domain or "", None]
    return bool(
        slot and slot.field.role is Role.PARTY and is_counted and not slot.domain.detail_for(Role.NIGHTS)
    )


def _is_pointed_to(scene: Scene, finding: Finding) -> bool:
    """Whether it is a journey's end, with its "from" or its "to" before it."""
    slot, span = finding.probe.slot, finding.span
    words = scene.clause_before(span[0]).split()[-1:] if span else []
    return slot is not None and words == [_PREPOSITIONS.get(slot.field.role)]


def _is_another_day(scene: Scene, mark: Mark) -> bool:
    return isinstance(mark, Day) and mark.date != f"{scene.context.now:%Y-%m-%d}"


def _amends(scene: Scene, finding: Finding) -> bool:
    """Whether it is a new detail for a booking that stands, which is itself a sign of a change."""
    slot, context = finding.probe.slot, scene.context
    is_booked = any(each.domain == finding.probe.domain for each in context.bookings)
    return bool(slot and slot.part is Part.DETAIL and is_booked and context.filling is None)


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


def _echoes(weaker: Finding, stronger: Finding) -> bool:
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


def _is_covered(pointed: Finding, marked: Finding) -> bool:
    if pointed.probe.mark or not (pointed.span and marked.span and marked.probe.mark):
        return False
    is_claim = pointed.decision in _CLAIMS and marked.decision in _CLAIMS
    return is_claim and pointed.probe.slot is marked.probe.slot and overlap(pointed.span, marked.span)
