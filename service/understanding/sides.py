"""Whether a value is wanted or unwanted, where the words just before it can mean only one."""

import re
from collections.abc import Sequence

from service.schema import Kind
from service.understanding.chances import LIKELY, ORDERED
from service.understanding.decisions import PICKS_BOOKING, Verdict
from service.understanding.findings import Finding
from service.understanding.marks import Term
from service.understanding.probes import Probe
from service.understanding.scene import Scene, Span, overlap
from service.understanding.slots import Part, Slot

_EXCLUDING = re.compile(
    r"(?:(?<!why )(?<!if )(?<!or )\bnot|n['\u2019]t|\bdont|\bother than|\bexcept(?: for)?|\bhate|\bavoid"
    r"|\b(?:sick|tired|bored|had enough|steers? clear) of"
    r"|\b(?:any|every)(?:\w+| kind| sort| type) (?:but|bar|barring|save)"
    r"|\b(?:had|seen) enough|\b(?:exclud(?:e|ing)|(?:rule|leave) out|(?:apart|aside) from)) "
    r"(?:really )?(?:(?:want(?: to be)?|wanna(?: be)?|like|fancy|feeling|stand|keen on|into|a fan of|be"
    r"|interested in) )?"
    r"(?:(?:in|on|an?|the|any) ){0,2}$"
)
_DISOWNING = re.compile(
    r"(?: \w+)?(?: (?:is|are)(?: not|n['\u2019]t)|(?<=['\u2019]s) not)"
    r" (?:really |quite )?(?:my|our|for (?:me|us))\b"
    r"| (?:bores?|(?:does|do)n['\u2019]t (?:interest|appeal to|agree with)) (?:me|us)\b"
)
_COMPLAINING = re.compile(
    r"(?:\w{2,3} )?(?:that|it|they|those)(?:['\u2019]s| is| are| (?:look|seem|sound)s?) "
    r"(?:a bit |rather |quite |very )?$"
)
_WINCING = re.compile(r"\W*(?:ugh|ouch|oof|yikes|wow|hmm+|blimey|(?:a )?bit)\W+", re.IGNORECASE)
_SUGGESTING = re.compile(r"\W*(?:not|\w+n['\u2019]t) ")  # as a question: "isn't a museum open?"
_WANTING = re.compile(r"\b(?:that|which) (?:does|serves|is|has) (?:either )?(?:an? )?$")
_DEAR = re.compile(r"expensive|price?y|costly|too \w+|overpriced", re.IGNORECASE)
_LACK = re.compile(r"\bnon[- ]?[a-z]{4}|\w-free\b|\b(?:smoke|dog|pet|child|gluten|alcohol) free\b", re.I)
_JOINT = re.compile(r",| (?:and|or|but|with|&) ", re.IGNORECASE)
_NOT_ONE = re.compile(r"(?:i|we)(?:['\u2019]m|['\u2019]re| am| are) not (?:an? )?\w+$", re.IGNORECASE)
_PAST = re.compile(r"\b(?:i|we)(?:['\u2019]ve)? (?:just |already )?(?:had|ate|tried) (?:an? )?$")
_WHEREABOUTS = re.compile(r"\b(?:(?:my|our) \w+ is|(?:i|we) live|staying) (?:in|on) (?:the )?$")
_NEEDLESS = re.compile(
    r"(?:(?:n['\u2019]?t|not) (?:have|need) to|needn['\u2019]?t) be (?:(?:in|an?|the) ){0,2}$"
)
_FANCYING = re.compile(r"fancy (?:\w+ing|an?|some)\b", re.IGNORECASE)
_WISHING = re.compile(r"\b(?:wants?|like|need|looking|prefer|after|fancy|find)\b", re.IGNORECASE)
_ALSO = re.compile(r"\b(?:or|also|too|as well|either|both|if)\b", re.IGNORECASE)
_CHANGE = re.compile(r"\b(?:different|else|change|other|not again)\b", re.IGNORECASE)
_OTHER_USES = (Verdict.WHETHER, Verdict.COMPARED, *PICKS_BOOKING)


def with_sides(scene: Scene, probes: Sequence[Probe], found: Sequence[Finding]) -> list[Finding]:
    settled = [_flag(scene, each) for each in found if not _is_aside(scene, each, found)]
    other_uses = [f.span for f in found if f.span and f.decision in _OTHER_USES and f.chance > LIKELY]
    for probe in probes:
        mark, slot = probe.mark, probe.slot
        is_searched = slot and slot.part is Part.FIELD and slot.field.kind in (Kind.CHOICE, Kind.NAME)
        if not (is_searched and isinstance(mark, Term) and (side := _side(scene, (mark.start, mark.end)))):
            continue
        span = (mark.start, mark.end)
        own = [each for each in found if each.probe is probe and each.decision in (Verdict.IS, Verdict.NOT)]
        # "I don't want a hotel" names a domain, and only the network can tell whether it excludes a type.
        is_plain = side is Verdict.NOT and all(each.value is not None for each in mark.meanings)
        chance = max(sum(each.chance for each in own), ORDERED * is_plain)
        if chance and not any(overlap(span, other) for other in other_uses):
            settled = [each for each in settled if each not in own] + [Finding(side, chance, probe, span)]
    return settled


def is_no_wish(scene: Scene, start: int) -> bool:
    """Of a value's words, as in "it needn't be central" and "fancy going out?"."""
    return bool(_NEEDLESS.search(scene.clause_before(start)) or _FANCYING.match(scene.text, start))


def _flag(scene: Scene, finding: Finding) -> Finding:
    """ "Non-smoking" and "dog-free" are without, though "gluten-free" is with a flag of that name."""
    slot = finding.probe.slot
    if finding.decision is not Verdict.WITH or not slot or _LACK.search(" ".join(slot.keys[0])):
        return finding
    own = _own_words(scene, finding.span, slot) if finding.span else []
    return finding._replace(decision=Verdict.WITHOUT) if own and all(map(_LACK.search, own)) else finding


def _own_words(scene: Scene, span: Span, slot: Slot) -> list[str]:
    """The pointer may run on over a list, as in "vegan and gluten free". These items can mean the flag."""
    items = scene.split(_JOINT, span)
    named = [each for each in items if scene.token_set(*each) & scene.named[slot.domain.key, slot.field.key]]
    return [scene.words(each) for each in named or items]


def _is_aside(scene: Scene, finding: Finding, found: Sequence[Finding]) -> bool:
    """What the user is not, what they can do without, or what they mention before they say what they want."""
    if finding.decision is Verdict.WITH and finding.span:
        return _NOT_ONE.match(scene.words(finding.span)) is not None
    if finding.decision not in (Verdict.IS, Verdict.NOT) or not finding.span:
        return False
    (start, end), before = finding.span, scene.clause_before(finding.span[0])
    if is_no_wish(scene, start):
        return True
    rivals = (f for f in found if f.probe.slot is finding.probe.slot and f.decision is Verdict.IS and f.span)
    later = [each.span[0] for each in rivals if each.span and each.span[0] > end and each.chance > LIKELY]
    if finding.decision is not Verdict.IS or not later or not isinstance(finding.probe.mark, Term):
        return False
    between = scene.text[end : min(later)]
    is_preface = _WISHING.search(between) and not (_WISHING.search(before) or _ALSO.search(scene.text, end))
    return bool(_WHEREABOUTS.search(before) or is_preface)


def _side(scene: Scene, span: Span) -> Verdict | None:
    before = scene.clause_before(span[0])
    is_question = scene.text[: scene.sentence(span)[1]].endswith("?")
    if _EXCLUDING.search(before) and not (is_question and _SUGGESTING.match(before)):
        return Verdict.NOT
    if before == "no " and not scene.context.said:  # later on, it may be "no, Thai" without its comma
        return Verdict.NOT
    if _DISOWNING.match(scene.text.lower(), span[1]):
        return Verdict.NOT
    is_complaint = _COMPLAINING.match(before) or _WINCING.fullmatch(scene.text, 0, span[0])
    if is_complaint and not is_question and _DEAR.fullmatch(scene.words(span)):
        return Verdict.NOT
    if _PAST.search(before) and _CHANGE.search(scene.text):
        return Verdict.NOT
    return Verdict.IS if _WANTING.search(before) and not scene.is_negated(span[0]) else None
