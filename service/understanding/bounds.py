"""Which side of a number or a flag is wanted, where the words beside it can mean only one."""

import re
from collections.abc import Sequence

from service.understanding.decisions import BOUNDS, Verdict
from service.understanding.features import PROBE
from service.understanding.findings import Finding
from service.understanding.marks import Money, Number
from service.understanding.scene import Scene

_LINK = re.compile(r"\s*(?:-|\u2013|to)\s*")
_BEFORE = {
    Verdict.BELOW: re.compile(r"\b(?:under|below|(?:less|fewer|cheaper|lower) than) $"),
    Verdict.UP_TO: re.compile(r"\b(?:up to|at most|max(?:imum)?(?: of)?) $"),
    Verdict.ABOVE: re.compile(r"\b(?:above|(?:more|higher|better) than) $"),
    Verdict.FROM: re.compile(r"\b(?:at least|min(?:imum)?(?: of)?) $"),
}
_AFTER = {
    Verdict.UP_TO: re.compile(r"(?:[ -]stars?)? (?:at (?:the )?most|max(?:imum)?|tops)(?=\W*$|[,.])", re.I),
    Verdict.FROM: re.compile(r"(?:[ -]stars?)? (?:at (?:the )?least|min(?:imum)?)(?=\W*$|[,.])", re.I),
}
_NEGATED = {Verdict.BELOW: Verdict.FROM, Verdict.ABOVE: Verdict.UP_TO}


def bounded(scene: Scene, uses: Sequence[Finding]) -> list[Finding]:
    """`uses` are of one field. The network has chosen the field, and may have missed an end or a side."""
    settled: list[Finding] = []
    for each in uses:
        is_amount = isinstance(each.probe.mark, Number | Money) and each.decision in (Verdict.IS, *BOUNDS)
        settled += (_range(scene, each) or [_sided(scene, each)]) if is_amount else [_with(scene, each)]
    return settled


def _with(scene: Scene, use: Finding) -> Finding:
    """The "not" of "not a guesthouse with parking" is spent before it reaches the parking."""
    if use.decision is not Verdict.WITHOUT or not use.span or not use.probe.flags & PROBE("field_named"):
        return use
    start = use.span[0]
    is_wanted = scene.clause_before(start).endswith("with ") and not scene.is_negated(start)
    return use._replace(decision=Verdict.WITH) if is_wanted and not scene.is_negated(use.span[1]) else use


def _range(scene: Scene, use: Finding) -> list[Finding]:
    """As in "2-3 stars", whichever of the two numbers was taken."""
    amounts = [mark for mark in scene.marks if isinstance(mark, Number | Money)]
    for low in amounts:
        for high in amounts:
            is_linked = low.end <= high.start and _LINK.fullmatch(scene.text, low.end, high.start)
            if is_linked and use.probe.mark in (low, high) and _amount(low) < _amount(high):
                ends = ((Verdict.FROM, low), (Verdict.UP_TO, high))
                return [
                    use._replace(decision=side, probe=use.probe._replace(mark=end, values=(_amount(end),)))
                    for side, end in ends
                ]
    return []


def _amount(mark: Number | Money) -> float:
    return mark.value if isinstance(mark, Number) else mark.amount


def _sided(scene: Scene, use: Finding) -> Finding:
    """After a negation, as in "nothing under 3 stars", the side is the network's if it took one."""
    start, end = use.span or (0, 0)
    before = scene.clause_before(start).removesuffix("a ")
    side = next((side for side, words in _BEFORE.items() if words.search(before)), None)
    side = side or next((side for side, words in _AFTER.items() if words.match(scene.text, end)), None)
    if side is None or scene.is_negated(start):
        return (
            use._replace(decision=_NEGATED[side]) if side in _NEGATED and use.decision is Verdict.IS else use
        )
    is_low = side in (Verdict.FROM, Verdict.ABOVE)
    agrees = use.decision in ((Verdict.FROM, Verdict.ABOVE) if is_low else (Verdict.UP_TO, Verdict.BELOW))
    if agrees:
        return use
    # People who say "under £20" will pay £20.
    is_inclusive = isinstance(use.probe.mark, Money) and side is Verdict.BELOW
    return use._replace(decision=Verdict.UP_TO if is_inclusive else side)
