"""What a reading leaves in doubt, or unread."""

import re
from collections.abc import Iterator, Sequence

from service.booking.record import Action
from service.dialogue.commands import Browsing, Command, Signal, Unheld
from service.understanding.chances import CAUTIOUS, CERTAIN, CLEAR, LIKELY, POSSIBLE
from service.understanding.decisions import HALVES, USES, Verdict
from service.understanding.findings import Finding
from service.understanding.marks import Day, Fit, Mark, Money, Number, Party, Step, Term, Time
from service.understanding.rivalry import compete
from service.understanding.scene import Scene, Span, overlap
from service.understanding.slots import Part

COURTESIES = (Signal.GREET, Signal.THANK, Signal.BYE, Signal.REMARK)

_FURTHERMORE = re.compile(r"^(?!.*\b(?:but|instead|if)\b).*\b(?:and|also|too|as well)\b", re.IGNORECASE)
_QUESTION = re.compile(r"(?:is|are|do|does|can|could|will|wh\w+|how)\b", re.IGNORECASE)
_CONSENTS = (Verdict.BOOK, Signal.YES)
_HARMLESS = (*COURTESIES, *Browsing, *HALVES, Verdict.SEEK, Verdict.SOURCE)  # to whatever could be booked
_UNMARKED_WISHES = (Verdict.WISH, Verdict.WITH, Verdict.WITHOUT, Verdict.WORDS, Verdict.NOT_WORDS)


def is_close(
    scene: Scene, found: Sequence[Finding], taken: Sequence[Finding], domains: Sequence[str]
) -> bool:
    """Whether any decision that matters could well have gone the other way."""
    is_yes = any(each.decision is Signal.YES and each.chance > CERTAIN for each in taken)
    for each in found:
        if each.decision in _HARMLESS or (each.probe.slot and each.probe.domain not in domains):
            continue
        if is_yes and _is_beside_yes(scene, each):
            continue
        if POSSIBLE < each.chance < (CERTAIN if each.decision in _CONSENTS else CLEAR):
            return True
        rivals = (
            other for other in taken if other.span == each.span and other.probe.slot is not each.probe.slot
        )
        if each.chance > LIKELY and each.probe.mark and any(compete(each, other) for other in rivals):
            return True
    return False


def _is_beside_yes(scene: Scene, finding: Finding) -> bool:
    """Either way the yes stands: whether it repeats the order, or how it searches for a further thing."""
    requests = scene.context.pending
    domain, slot = finding.probe.domain, finding.probe.slot
    if len(requests) != 1 or not domain:
        return False
    if domain == requests[0].domain:
        return requests[0].action is Action.MAKE and finding.decision in (Verdict.RAISED, Verdict.BOOK)
    is_search = slot is not None and slot.part is not Part.DETAIL and bool(scene.named[domain, None])
    return is_search and _FURTHERMORE.search(scene.text) is not None


def unread_marks(scene: Scene, taken: Sequence[Finding]) -> list[Mark]:
    """The marks that are plainly values, and that nothing has used."""
    used = 0
    for each in taken:
        if each.decision not in (Verdict.SOURCE, Verdict.WHETHER, Verdict.ASK, *HALVES):
            used |= scene.token_set(*each.span) if each.span else each.probe.links[0]
    plain = (mark for mark in scene.marks if _is_plain(scene, mark))
    return [mark for mark in plain if not used & scene.token_set(mark.start, mark.end)]


def off_topic_parts(scene: Scene, taken: Sequence[Finding], domains: Sequence[str]) -> list[Command]:
    """Of a message that is also about these domains. Of several clauses, the reply says which."""
    if len(clauses := scene.clauses()) == 1:
        return [Signal.OFF_TOPIC]
    read = [scene.token_set(*each.span) for each in taken if each.span]
    read += [scene.named[domain, None] for domain in domains]
    unread = (scene.words(span) for span in clauses if not any(scene.token_set(*span) & r for r in read))
    return [Unheld(domains[0], words, bool(_QUESTION.match(words))) for words in unread if " " in words]


def _is_plain(scene: Scene, mark: Mark) -> bool:
    match mark:
        case Term():
            is_word = any(each.value is None for each in mark.meanings)  # "hotel" is a domain, and a type
            return mark.fit is Fit.EXACT and not is_word
        case Number() | Time():
            return any(map(str.isdigit, scene.text[mark.start : mark.end]))
        case _:
            return isinstance(mark, Day | Money | Party | Step)


def admissions(
    scene: Scene, found: Sequence[Finding], taken: Sequence[Finding], domains: Sequence[str]
) -> Iterator[Unheld]:
    """For the reply to name: a wish that the network wavered over, and a price that nothing takes."""
    if not domains:
        return
    own = [each for each in found if each.probe.domain in (None, *domains)]
    spans: list[Span] = []
    for mark in unread_marks(scene, taken):
        wavering = sum(each.chance for each in own if each.probe.mark is mark and each.decision in USES)
        if isinstance(mark, Money) or wavering > CAUTIOUS:
            spans.append((mark.start, mark.end))
    # Doubt between a field and no field is no doubt that something was wished for.
    wishes = [(each.span, each.chance) for each in own if each.span and each.decision in _UNMARKED_WISHES]
    spans += [a for a, _ in wishes if sum(chance for b, chance in wishes if overlap(a, b)) > CAUTIOUS]
    spoken_for = [each.span for each in taken if each.span]
    for span in spans:
        if scene.words(span) and not any(overlap(span, other) for other in spoken_for):
            spoken_for.append(span)
            yield Unheld(domains[0], scene.words(span), is_question=False)
