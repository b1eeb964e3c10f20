"""How likely a decision must be to be taken: the less, where a mistake would show or be read back."""

import re
from collections.abc import Sequence

from service.dialogue.commands import Signal
from service.schema import Kind, Role
from service.understanding.chances import CAUTIOUS, CERTAIN, CLEAR, LIKELY, ORDERED, POSSIBLE
from service.understanding.decisions import HALVES, Verdict
from service.understanding.features import PROBE
from service.understanding.findings import FAINT, TAGS, Finding
from service.understanding.marks import Day, Fit, Mark, Number, Period, Step, Term, Time
from service.understanding.marks.words import EVERYDAY, stems
from service.understanding.rivalry import compete
from service.understanding.scene import Scene
from service.understanding.slots import Part

_THRESHOLDS = {
    **dict.fromkeys((Signal.EMERGENCY, Verdict.ASK, *TAGS), CAUTIOUS),
    **dict.fromkeys((Verdict.BOOK, Verdict.CHANGE, Verdict.CANCEL, Signal.YES, Signal.START_OVER), ORDERED),
}
_NEVER = 1.0
_IDLE = (Signal.OFF_TOPIC, Signal.UNCLEAR, Signal.REMARK, Signal.NEVER_MIND, Verdict.RAISED, *TAGS)
_ASKS = re.compile(r"\W*(?:what time|when) (?:do|does|is|are)\b", re.IGNORECASE)
_PREPOSITIONS = {Role.ORIGIN: "from", Role.DESTINATION: "to"}
_WHOLE = (Fit.EXACT, Fit.ALIAS)


def threshold(scene: Scene, finding: Finding, found: Sequence[Finding], taken: Sequence[Finding]) -> float:
    probe = finding.probe
    match finding.decision:
        case Verdict.IS:
            return _of_value(scene, finding, found)
        case Verdict.PLUS | Verdict.MINUS if isinstance(probe.mark, Step) and _is_only_use(finding, found):
            return CAUTIOUS  # it will be read back
        case Verdict.ASK if probe.flags & PROBE("field_named") and _ASKS.match(scene.text):
            return POSSIBLE
        case Verdict.NOW if any(_is_another_day(scene, each) for each in scene.marks):
            return _NEVER  # "four days from now"
        case Verdict.NOW if _kind(finding) is Kind.DATE and _leans_to(found, Verdict.CHANGE, ORDERED):
            return _NEVER  # "it's only me now"
        case Verdict.CHANGE if any(_amends(scene, each) for each in taken):
            return POSSIBLE
        case Verdict.CANCEL if _leans_to(found, Verdict.TO_CANCEL, CERTAIN):
            return LIKELY
        case Signal.EMERGENCY if all(each.decision in _IDLE for each in taken) and _is_prose(scene):
            return FAINT  # the other choice is to say that it cannot help
        case Signal.EMERGENCY if any(each.probe.mark for each in taken):
            return LIKELY  # it would sweep aside a message that has been read as something else
    return _THRESHOLDS.get(finding.decision, LIKELY)


def _of_value(scene: Scene, finding: Finding, found: Sequence[Finding]) -> float:
    mark, slot = finding.probe.mark, finding.probe.slot
    if isinstance(mark, Term) and any(each.field is None for each in mark.meanings):
        return CLEAR if _may_be_kind(scene, finding) else _NEVER  # "a hotel" is seldom the type
    if mark and slot and slot.part is Part.NEAR:
        return POSSIBLE  # the reply names the landmark
    if _is_answer(scene, finding, found):
        return POSSIBLE
    if _is_plain_choice(finding, found):
        return CAUTIOUS  # the reply shows what was searched for
    match mark if _is_only_use(finding, found) else None:
        case Day() if _kind(finding) is Kind.DATE:
            return POSSIBLE / 2  # it will be read back
        case Time() if _kind(finding) is Kind.TIME:
            return CAUTIOUS
        case Number() if _counts_domain(scene, finding):
            return CAUTIOUS
        case Term() if _is_pointed_to(scene, finding):
            return POSSIBLE
    return LIKELY


def _is_prose(scene: Scene) -> bool:
    """Of nonsense, every decision has some chance."""
    words = stems(scene.text)
    return sum(word in EVERYDAY for word in words) > max(len(words) / 2, 2)


def _kind(finding: Finding) -> Kind | None:
    return finding.probe.slot.field.kind if finding.probe.slot else None


def _leans_to(found: Sequence[Finding], decision: Verdict, least: float) -> bool:
    return any(each.decision is decision and each.chance > least for each in found)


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
