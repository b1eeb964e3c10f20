"""Leanings that the words and the conversation leave no room to doubt, where the network has missed them."""

import re
from collections.abc import Iterator, Sequence

from service.schema import Kind, Role
from service.understanding.chances import CERTAIN, CLEAR, LIKELY, ORDERED, POSSIBLE
from service.understanding.decisions import HALVES, Verdict
from service.understanding.features import PROBE
from service.understanding.findings import TAGS, Finding
from service.understanding.marks import Day, Duration, Mark, Number, Party, Period, Reference, Term, Time
from service.understanding.marks.words import EVERYDAY, stems
from service.understanding.probes import Probe
from service.understanding.scene import Scene, overlap
from service.understanding.slots import Part

_AT_FIGURES = re.compile(r"\bat \d{4}$")  # "at 1930" is no year
_BOOKS = re.compile(r"\b(?:book|reserve|make a (?:booking|reservation))\b", re.IGNORECASE)
_THEY_DO = re.compile(r"\b(?:they|you) (?P<root>[a-z]{4,}?)e?\b", re.IGNORECASE)


def rehomed(scene: Scene, probes: Sequence[Probe], found: Sequence[Finding]) -> list[Finding]:
    """An order whose words name no domain goes to the one that the conversation points to."""
    likely = [each for each in found if each.chance > LIKELY]
    least = POSSIBLE if _BOOKS.search(scene.text) else LIKELY  # doubt of the domain thins an order's chance
    order = next((each for each in found if each.decision is Verdict.BOOK and each.chance > least), None)
    if any(each.decision is Verdict.CHANGE for each in likely):
        order, homes = None, _of_references(scene)
    else:
        homes = _of_order(scene, order) if order else set()
    raised = {each.probe.domain for each in likely if each.decision is Verdict.RAISED}
    is_named = any(scene.named[key, None] or scene.valued[key, None] for key in scene.town.schema)
    if is_named or len(homes) != 1 or homes == raised:
        return list(found)
    home = next(each for each in probes if each.domain in homes)
    moved = [order._replace(probe=home, chance=CLEAR)] if order else []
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
    is_timed = any(isinstance(mark, Time) for mark in scene.marks if not _is_counted(scene, mark))
    return in_hand if order.chance < CERTAIN or not is_timed else set()


def _is_counted(scene: Scene, mark: Mark) -> bool:
    counts = (each for each in scene.marks if isinstance(each, Party | Duration))
    return any(overlap((mark.start, mark.end), (each.start, each.end)) for each in counts)


def overlooked(scene: Scene, probes: Sequence[Probe], found: Sequence[Finding]) -> Iterator[Finding]:
    """A day in an order to book is its date, and a day or a time beside "open" is when to be open."""
    leanings = [each for each in found if each.chance > POSSIBLE and each.decision not in HALVES]
    ordered = {
        each.probe.domain for each in leanings if each.decision is Verdict.BOOK and each.chance > LIKELY
    }
    numbers = {(mark.start, mark.end) for mark in scene.marks if isinstance(mark, Number)}
    for probe in probes:
        mark, slot = probe.mark, probe.slot
        if not (slot and isinstance(mark, Day | Time | Period)):
            continue
        span = (mark.start, mark.end)
        is_clock = span not in numbers or _AT_FIGURES.search(scene.text[: mark.end])
        if not is_clock:
            continue
        # A faint leaning to this very reading is nothing against it.
        others = [f for f in leanings if (f.probe, f.decision) != (probe, Verdict.IS) or f.chance > LIKELY]
        own = [each for each in others if each.probe.slot is slot]
        if slot.field.kind is Kind.HOURS:
            is_meant = probe.flags & PROBE("field_named") and all(each.decision is Verdict.IS for each in own)
            is_meant = is_meant and (bool(own) or "?" not in scene.text) and probe.domain not in ordered
        else:
            is_lone = _is_only_day(scene) if isinstance(mark, Day) else span in numbers
            is_moment = slot.part is Part.DETAIL and slot.field.role in (Role.DATE, Role.TIME)
            is_meant = is_moment and probe.domain in ordered and not own and is_lone
        claims = (each.span for each in others if each.decision not in TAGS or each.span != span)
        is_spoken_for = any(claim and overlap(claim, span) for claim in claims)
        if is_meant and not is_spoken_for and not scene.is_negated(mark.start):
            yield Finding(Verdict.IS, ORDERED, probe, span)  # short of clear, so a booking is read back


def overlooked_names(scene: Scene, probes: Sequence[Probe], found: Sequence[Finding]) -> Iterator[Finding]:
    """A question is about the one venue that it names, and two that are weighed are to be compared."""
    compared = [each for each in found if each.decision is Verdict.COMPARED and each.chance > POSSIBLE]
    raised = next((each for each in found if each.decision is Verdict.RAISED), None)
    if raised and len({each.probe.values for each in compared}) > 1 and compared[0].chance < CERTAIN:
        yield from (each._replace(chance=ORDERED) for each in compared if each.chance < ORDERED)
        yield Finding(Verdict.COMPARE, ORDERED, raised.probe)
    likely = [each for each in found if each.chance > LIKELY and each.decision not in HALVES]
    asked = {each.probe.domain for each in likely if each.decision is Verdict.ASK and each.probe.slot}
    for probe in probes if asked and not compared else ():
        mark, slot = probe.mark, probe.slot
        if isinstance(mark, Term) and slot and slot.field is slot.domain.name and probe.domain in asked:
            span = (mark.start, mark.end)
            is_used = any(each.probe.mark and each.span and overlap(each.span, span) for each in likely)
            is_odd = not set(stems(scene.words(span))) <= EVERYDAY
            if len(mark.meanings) == 1 and is_odd and not is_used:
                yield Finding(Verdict.IS, ORDERED, probe, span)


def with_known_places(found: Sequence[Finding]) -> list[Finding]:
    """ "London" is part of two stations' names, and so is not a station that the town lacks."""
    marked = [f for f in found if f.decision is Verdict.IS and isinstance(f.probe.mark, Term) and f.span]

    def known(strange: Finding) -> Finding:
        slot, span = strange.probe.slot, strange.span
        if strange.decision is Verdict.WORDS and slot and span and slot.field.kind is Kind.PLACE:
            for each in marked:
                is_whole = (
                    each.span and each.span[1] == span[1] and each.span[0] - span[0] in (0, len("the "))
                )
                if each.probe.slot is slot and slot.part is Part.FIELD and is_whole:
                    return each._replace(chance=min(each.chance + strange.chance, 1))
        return strange

    return [known(each) for each in found]


def with_services(scene: Scene, probes: Sequence[Probe], found: Sequence[Finding]) -> list[Finding]:
    """ "Do they engrave?" asks after the flag "engraving"."""
    if not (verb := _THEY_DO.search(scene.text)):
        return list(found)
    flags = (each for each in probes if each.slot and each.slot.field.kind is Kind.FLAG and not each.mark)
    doing = f"{verb['root'].lower()}ing"
    probe = next((each for each in flags if each.slot and doing in each.slot.field.label.split()), None)
    return [
        each._replace(decision=Verdict.ASK, probe=probe)
        if probe and each.decision is Verdict.QUESTION and each.span and overlap(verb.span(), each.span)
        else each
        for each in found
    ]


def _is_only_day(scene: Scene) -> bool:
    days = [mark for mark in scene.marks if isinstance(mark, Day)]
    return len(days) == 1 and days[0].date >= f"{scene.context.now:%Y-%m-%d}"
