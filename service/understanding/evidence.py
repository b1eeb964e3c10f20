"""Leanings that the words and the conversation leave no room to doubt, where the network has missed them."""

import re
from collections.abc import Iterator, Sequence

from service.schema import Kind
from service.understanding.choosing import CERTAIN, CLEAR, LIKELY, ORDERED, POSSIBLE
from service.understanding.decisions import HALVES, Verdict
from service.understanding.features import PROBE
from service.understanding.findings import Finding
from service.understanding.marks import Day, Number, Reference, Time
from service.understanding.probes import Probe
from service.understanding.scene import Scene, overlap
from service.understanding.slots import Part


def rehomed(scene: Scene, probes: Sequence[Probe], found: Sequence[Finding]) -> list[Finding]:
    """An order whose words name no domain goes to the one that the conversation points to."""
    likely = [each for each in found if each.chance > LIKELY]
    order = next((each for each in likely if each.decision is Verdict.BOOK), None)
    if any(each.decision is Verdict.CHANGE for each in likely):
        order, homes = None, _of_references(scene)
    else:
        homes = _of_order(scene, order) if order else set()
    raised = {each.probe.domain for each in likely if each.decision is Verdict.RAISED}
    is_named = any(scene.named[key, None] or scene.valued[key, None] for key in scene.town.schema)
    if is_named or len(homes) != 1 or homes == raised:
        return list(found)
    home = next(each for each in probes if each.domain in homes)
    moved = [order._replace(probe=home, chance=min(order.chance, CLEAR))] if order else []
    return [Finding(Verdict.RAISED, CLEAR, home), *moved, *(f for f in found if f.probe.domain is None)]


def _of_references(scene: Scene) -> set[str]:
    said = {mark.text for mark in scene.marks if isinstance(mark, Reference)}
    return {
        each.domain for each in scene.context.bookings if each.reference in said
    } & scene.town.schema.keys()


def _of_order(scene: Scene, order: Finding) -> set[str]:
    """The domains whose thing it books, such as a table, or else that of the row in hand."""
    context, bookable = scene.context, [each for each in scene.town.schema.values() if each.details]
    words = {word.removesuffix("s") for word in re.findall(r"\w+", scene.text.lower())} - {"booking"}
    if booked := {each.key for each in bookable if each.booked.removesuffix("s") in words}:
        return booked
    in_hand = {each.key for each in bookable if each.key == context.domain and each.key in context.focus}
    return in_hand if order.chance < CERTAIN else set()


def overlooked(scene: Scene, probes: Sequence[Probe], found: Sequence[Finding]) -> Iterator[Finding]:
    """A day in an order to book is its date, and a day or a time beside "open" is when to be open."""
    leanings = [each for each in found if each.chance > POSSIBLE and each.decision not in HALVES]
    ordered = {
        each.probe.domain for each in leanings if each.decision is Verdict.BOOK and each.chance > LIKELY
    }
    numbers = {(mark.start, mark.end) for mark in scene.marks if isinstance(mark, Number)}
    for probe in probes:
        mark, slot = probe.mark, probe.slot
        if not (slot and isinstance(mark, Day | Time)) or (span := (mark.start, mark.end)) in numbers:
            continue
        own = [each for each in leanings if each.probe.slot is slot]
        if slot.field.kind is Kind.HOURS:
            is_meant = probe.flags & PROBE("field_named") and all(each.decision is Verdict.IS for each in own)
            is_meant = is_meant and (bool(own) or "?" not in scene.text)
        else:
            is_date = slot.part is Part.DETAIL and slot.field.kind is Kind.DATE
            is_meant = is_date and probe.domain in ordered and not own and _is_only_day(scene)
        is_spoken_for = any(each.span and overlap(each.span, span) for each in leanings)
        if is_meant and not is_spoken_for and not scene.is_negated(mark.start):
            yield Finding(Verdict.IS, ORDERED, probe, span)  # short of clear, so a booking is read back


def _is_only_day(scene: Scene) -> bool:
    days = [mark for mark in scene.marks if isinstance(mark, Day)]
    return len(days) == 1 and days[0].date >= f"{scene.context.now:%Y-%m-%d}"
