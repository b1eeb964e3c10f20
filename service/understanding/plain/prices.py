"""What "free" is said of, where a venue has several prices or the network has passed it over."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from service.schema.constraints import exactly
from service.understanding import commands as c
from service.understanding.commands import Command
from service.understanding.marks import Term
from service.understanding.scene import Scene

_CONCESSION = re.compile(r"\b(?:child|kid|junior|infant|senior|student|concession|under)", re.IGNORECASE)
_WHETHER = re.compile(
    r"\b(?:is|are) (?!there\b)[^.?!,]+ free(?: too| as well| to (?:enter|get in|visit))?\W*$", re.IGNORECASE
)


def with_free(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    terms = [mark for mark in scene.marks if isinstance(mark, Term)]
    free = next((term for term in terms if term.meanings[0].value == 0), None)
    raised = {each.domain for each in commands if isinstance(each, c.DomainCommand | c.Unheld)} - {None}
    if not free or len(raised) != 1 or _CONCESSION.search(scene.text) or scene.is_negated(free.start):
        return commands
    domain = scene.town.schema[raised.pop() or ""]
    prices = [each.field for each in free.meanings if each.domain == domain.key and each.field]
    full = next((key for key in prices if not _CONCESSION.search(domain.fields[key].label)), None)
    if not full:
        return commands
    if priced := [e for e in commands if isinstance(e, c.Constrain | c.Ask) and e.field in domain.fields]:
        if reduced := [e for e in priced if _CONCESSION.search(domain.fields[e.field or ""].label)]:
            return [replace(e, field=full) if e in reduced and e.field in prices else e for e in commands]
        if any(domain.fields[each.field or ""].role is domain.fields[full].role for each in priced):
            return commands
    rest = [each for each in commands if not (isinstance(each, c.Unheld) and "free" in each.words.lower())]
    if _is_before_kind(scene, free, terms):
        return [*rest, c.Constrain(domain.key, full, exactly(0.0))]
    # Of what can be booked, "is it free?" asks whether there is room.
    return (
        [*rest, c.Ask(domain.key, full)] if _WHETHER.search(scene.text) and not domain.details else commands
    )


def _is_before_kind(scene: Scene, free: Term, terms: Sequence[Term]) -> bool:
    """As in "free museums", but not "free parking" or "gluten free cafes"."""
    is_alone = not any(term.start < free.start < term.end for term in terms)
    is_alone = is_alone and not scene.text[: free.start].endswith("-")
    nouns = (each for term in terms if term.start == free.end + 1 for each in term.meanings)
    return is_alone and any(each.field is None or (each.value and not each.row) for each in nouns)
