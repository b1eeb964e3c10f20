"""Which of the decisions that the network leans to are taken."""

from collections.abc import Sequence

from service.understanding.chances import CERTAIN, CLEAR, LIKELY, POSSIBLE
from service.understanding.decisions import PICKS_BOOKING, Verdict
from service.understanding.findings import Finding
from service.understanding.rivalry import compete, echoes, is_covered
from service.understanding.scene import Scene
from service.understanding.thresholds import threshold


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
        is_outdone = any(compete(each, other) or echoes(each, other) for other in taken)
        if is_relevant and not is_outdone and each.chance > threshold(scene, each, found, taken):
            taken.append(each)
    # A venue's name is a mark, and so the words that the network points to add nothing to it.
    return [each for each in taken if not any(is_covered(each, other) for other in taken)]
