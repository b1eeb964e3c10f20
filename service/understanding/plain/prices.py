"""Which of a venue's prices "free" or "cheapest" is said of."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from service.dialogue import commands as c
from service.dialogue.commands import Command, Signal
from service.schema import Domain, Kind, Role
from service.schema.constraints import exactly
from service.understanding.marks import Term
from service.understanding.marks.words import stems
from service.understanding.scene import Scene

_MISSES = (Signal.UNCLEAR, Signal.OFF_TOPIC)
_PAYING = re.compile(r"free|gratis|\bpa(?:y|id)|charge|cost|fee|spend|penny|money|zero|\b0\b", re.IGNORECASE)
_ROOT = 4  # letters
_OF_ANY_PRICE = frozenset(("pric", "fee", "cost", "rate", "char", "tick", "per", "a", "of", "for", "from"))
_WHETHER_TO = re.compile(r"\bis it free to\b", re.IGNORECASE)
_CONCESSION = re.compile(r"\b(?:child|kid|junior|infant|senior|student|concession|under)", re.IGNORECASE)
_WHETHER = re.compile(
    r"\b(?:is|are) (?!there\b)[^.?!,]+ free(?: too| as well| to (?:enter|get in|visit))?\W*$", re.IGNORECASE
)


def with_free(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    terms = [mark for mark in scene.marks if isinstance(mark, Term)]
    free = next((term for term in terms if term.meanings[0].value == 0), None)
    raised = {each.domain for each in commands if isinstance(each, c.DomainCommand | c.Unheld)} - {None}
    if free and not (raised or scene.context.focus):  # "any free parking in town?"
        raised = {m.domain for t in terms if t.start == free.end + 1 for m in t.meanings if m.field is None}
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
    if (named := _named_price(scene, domain)) and _WHETHER_TO.search(scene.text):
        return [*(each for each in commands if not isinstance(each, c.Unheld)), c.Ask(domain.key, named)]
    rest = [each for each in commands if not (isinstance(each, c.Unheld) and "free" in each.words.lower())]
    if _is_before_kind(scene, free, terms):
        return [*(each for each in rest if each not in _MISSES), c.Constrain(domain.key, full, exactly(0.0))]
    # Of what can be booked, "is it free?" asks whether there is room.
    return (
        [*rest, c.Ask(domain.key, full)] if _WHETHER.search(scene.text) and not domain.details else commands
    )


def with_thrift(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    """What "won't break the bank" is cheap. It is only free if the words speak of paying."""
    prices = [e for e in commands if isinstance(e, c.Constrain) and _is_price(scene, e)]
    nothing = [each for each in prices if each.constraint == exactly(0.0) and not _PAYING.search(scene.text)]
    rest = [each for each in commands if each not in nothing]
    return [*rest, *(c.Sort(each.domain, each.field, False) for each in nothing if prices == nothing)]


def _is_price(scene: Scene, wish: c.Constrain) -> bool:
    return scene.town.schema[wish.domain].fields[wish.field].role is Role.PRICE


def with_one_price(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    """A search has one order: by the price that the words name, or else by the first that was taken."""
    sorts = [each for each in commands if isinstance(each, c.Sort)]
    domain = scene.town.schema[sorts[0].domain] if sorts else None
    by_price = [
        each for each in sorts if domain and each.domain == domain.key and each.field in _amounts(domain)
    ]
    if not (domain and by_price):
        return commands
    chosen = replace(by_price[0], field=_named_price(scene, domain) or by_price[0].field)
    return [chosen if each in by_price else each for each in commands]


def _amounts(domain: Domain) -> list[str]:
    return [key for key in domain.keys(Role.PRICE) if domain.fields[key].kind is Kind.NUMBER]


def _named_price(scene: Scene, domain: Domain) -> str | None:
    """By the start of a word of its label: "per month" names a monthly fee, and "to park" a parking fee."""
    said = {word[:_ROOT] for word in stems(scene.text)} - _OF_ANY_PRICE
    named = [key for key in _amounts(domain) if said & {w[:_ROOT] for w in stems(domain.fields[key].label)}]
    return named[0] if len(named) == 1 else None


def _is_before_kind(scene: Scene, free: Term, terms: Sequence[Term]) -> bool:
    """As in "free museums", but not "free parking" or "gluten free cafes"."""
    is_alone = not any(term.start < free.start < term.end for term in terms)
    is_alone = is_alone and not scene.text[: free.start].endswith("-")
    nouns = (each for term in terms if term.start == free.end + 1 for each in term.meanings)
    return is_alone and any(each.field is None or (each.value and not each.row) for each in nouns)
