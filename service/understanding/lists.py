"""Values that are said together: "cheap or free", "not a theatre or a pool"."""

import re
from collections.abc import Sequence

from service.schema import Kind
from service.understanding.decisions import Verdict
from service.understanding.findings import Finding
from service.understanding.marks import Fit, Term
from service.understanding.scene import Scene, overlap

_OR = re.compile(r",? (?:or|nor) (?:else |also |maybe |possibly |perhaps )?(?:an? |the )?", re.IGNORECASE)

_AND = re.compile(r" and (?:an? |the )?", re.IGNORECASE)  # carries on an exclusion, but may begin a new wish


def as_listed(scene: Scene, taken: Sequence[Finding]) -> list[Finding]:
    """Values with an "or" between them are of one field, and are all wanted or all unwanted."""
    settled = list(taken)
    terms = [mark for mark in scene.marks if isinstance(mark, Term) and mark.fit in (Fit.EXACT, Fit.ALIAS)]
    pairs = [(a, b) for a in terms for b in terms if _OR.fullmatch(scene.text, a.end, b.start)]
    excluded = [each.probe.mark for each in taken if each.decision is Verdict.NOT]
    joined = [
        (a, b) for a in terms if a in excluded for b in terms if _AND.fullmatch(scene.text, a.end, b.start)
    ]
    # The first of a list has the "not" beside it, and so leads where it can.
    for leader, follower in (*pairs, *joined, *((b, a) for a, b in reversed(pairs))):
        lead = next((each for each in settled if each.probe.mark is leader and _is_choice(each)), None)
        if lead and (followed := _following(lead, follower)):
            settled = [each for each in settled if not _is_displaced(each, followed)] + [followed]
    return settled


def _is_choice(finding: Finding) -> bool:
    slot, is_use = finding.probe.slot, finding.decision in (Verdict.IS, Verdict.NOT)
    return bool(slot and slot.field.kind is Kind.CHOICE and isinstance(finding.probe.mark, Term) and is_use)


def _following(lead: Finding, term: Term) -> Finding | None:
    own = (lead.probe.domain, lead.probe.slot.field.key if lead.probe.slot else None)
    values = tuple(m.value for m in term.meanings if (m.domain, m.field) == own and m.value is not None)
    probe = lead.probe._replace(mark=term, values=values)
    return lead._replace(probe=probe, span=(term.start, term.end)) if values else None


def _is_displaced(finding: Finding, by: Finding) -> bool:
    is_rival = finding.probe.domain in (None, by.probe.domain)
    return bool(is_rival and finding.span and by.span and overlap(finding.span, by.span))
