"""What the network passed over, and people seldom say idly. None of it is dropped in silence."""

import re
from collections.abc import Iterator, Sequence, Set

from service.dialogue import commands as c
from service.dialogue.commands import Command, Signal
from service.schema import YES, Domain, Field, Kind
from service.schema.constraints import exactly
from service.understanding.findings import Finding
from service.understanding.marks import Day, Duration, Fit, Mark, Meaning, Number, Reference, Term
from service.understanding.marks.words import EVERYDAY, stem
from service.understanding.scene import Scene, Span, overlap
from service.understanding.sides import is_no_wish

COUNTED = re.compile(r" (?!is\b|was\b|as\b|us\b|this\b|thanks\b|works\b|sounds\b)[a-z]+s\b")
_LIMIT = re.compile(
    r"\b(?:between \d[\d:]* and|under|below|over|at least|at most|up to|after|before|(?:more|less) than)"
    r" \d[\d:]*(?:[ap]m)?\b|\bwithin (?:an?|half an?|[\d.]+) ?(?:miles?|km|kilomet\w+|met\w+s|blocks?)\b",
    re.IGNORECASE,
)
_HOURS = re.compile(r"\bopens? (?:late|early|all night|24 hours)\b|\bfor the (?:whole|full) day\b", re.I)
_NEARNESS = re.compile(r"\b(?:near|close to|next to|opposite|walking distance (?:of|from)) the [\w&]+", re.I)
_GRADED = re.compile(r"\b(?:\w+est|(?:most|least) \w+)\b", re.IGNORECASE)
_REPLACED = re.compile(r"\b(?:rather than|was|said|from) (?:for )?$")
_WANTING_AFTER_QUESTION = re.compile(
    r"\? (?:\w+ ){0,2}(?:need|want|prefer|must be|has to be) (?=[^?]*$)", re.I
)
_PLACE = re.compile(r"\b(?:in|near|around) (?:the )?(?P<name>[^\W\d_]{3,})\b", re.IGNORECASE)


def leftovers(
    scene: Scene, taken: Sequence[Finding], domains: Sequence[str], commands: Sequence[Command]
) -> Iterator[Command]:
    kinds, spans = set(map(type, commands)), [each.span for each in taken if each.span]
    for words in (each.words for each in commands if isinstance(each, c.Unheld)):
        spans.append((start := scene.text.find(words), start + len(words)))
    if c.Sort in kinds:  # "cheapest" is also a word for a price range
        spans += [each.span() for each in _GRADED.finditer(scene.text)]
    if kinds & {c.Change, c.Cancel, c.Show}:
        return
    for mark in scene.marks:
        if isinstance(mark, Reference) and not any(overlap((mark.start, mark.end), span) for span in spans):
            yield c.Show(c.Which(reference=mark.text))
    if len(domains) == 1 and kinds & {c.Book, c.Give}:
        yield from (c.Unheld(domains[0], words, is_question=False) for words in _amounts(scene, spans))
    if len(domains) == 1 and c.Ask not in kinds:
        is_placed = kinds & {c.Near, c.Refer}
        phrases = _phrases(scene, (_LIMIT, _HOURS) if is_placed else (_LIMIT, _HOURS, _NEARNESS), spans)
        yield from (
            c.Unheld(domains[0], words, is_question=False) for words in (*phrases, *_places(scene, spans))
        )
    spoken_of = {each.probe.slot.field.key for each in taken if each.probe.slot}
    if len(domains) == 1 and c.Ask not in kinds:
        yield from _wishes(scene, scene.town.schema[domains[0]], spans, spoken_of)
    elif len(domains) == 1 and (wanting := _WANTING_AFTER_QUESTION.search(scene.text)):
        spans.append((0, wanting.end()))
        if wishes := list(_wishes(scene, scene.town.schema[domains[0]], spans, spoken_of)):
            yield from (*wishes, c.Browse(domains[0], c.Browsing.RECOMMEND))


def _amounts(scene: Scene, used: Sequence[Span]) -> Iterator[str]:
    """That a booking has no detail for: "two rooms", or a bike "for three days"."""
    spans = [*used, *((mark.start, mark.end) for mark in scene.marks if _is_day_ahead(scene, mark))]
    for mark in scene.marks:
        counted = isinstance(mark, Number) and mark.value > 1 and COUNTED.match(scene.text, mark.end)
        span = (mark.start, counted.end() if counted else mark.end)
        if (counted or isinstance(mark, Duration)) and not any(overlap(span, other) for other in spans):
            spans.append(span)
            if not scene.is_negated(mark.start) and not _REPLACED.search(scene.clause_before(mark.start)):
                yield scene.words(span)


def _is_day_ahead(scene: Scene, mark: Mark) -> bool:
    """As "three days from now", whose three days are no length of hire."""
    return isinstance(mark, Day) and scene.words((mark.start, mark.end)).lower().endswith(" from now")


def _phrases(scene: Scene, patterns: Sequence[re.Pattern[str]], used: Sequence[Span]) -> Iterator[str]:
    """As "after 11", "open late" or "near the station", where no field has taken the words."""
    for phrase in (found for pattern in patterns for found in pattern.finditer(scene.text)):
        if not any(overlap(phrase.span(), span) for span in used) and not scene.is_negated(phrase.start()):
            yield phrase[0]


def _places(scene: Scene, used: Sequence[Span]) -> Iterator[str]:
    """As "in Soho", which is no English word, and nothing that the town knows."""
    spans = [*used, *((mark.start, mark.end) for mark in scene.marks)]
    for place in _PLACE.finditer(scene.text):
        name = place["name"].lower()
        is_strange = not {name, stem(name)} & EVERYDAY and name not in scene.town.name.lower()
        is_of_search = any(overlap(scene.sentence(place.span()), span) for span in spans)
        if is_strange and is_of_search and not any(overlap(place.span("name"), span) for span in spans):
            yield place[0]


def _wishes(scene: Scene, domain: Domain, used: Sequence[Span], fields: Set[str]) -> Iterator[Command]:
    """A value or a flag is searched by, which the reply will show. After a negation it is only admitted."""
    spans, spoken_of = list(used), set(fields)
    for term in (mark for mark in scene.marks if isinstance(mark, Term)):
        span, wish = (term.start, term.end), None if is_no_wish(scene, term.start) else _wish(domain, term)
        if wish and wish.field not in spoken_of and not any(overlap(span, other) for other in spans):
            spoken_of.add(wish.field)
            spans.append(span)
            is_negated = scene.is_negated(term.start)
            yield c.Unheld(domain.key, scene.words(span), is_question=False) if is_negated else wish
            yield Signal.UNSURE


def _wish(domain: Domain, term: Term) -> c.Constrain | None:
    """Only of words that can mean one thing in this domain, and that are no domain's name."""
    own = [each for each in term.meanings if each.domain == domain.key]
    is_plain = term.fit in (Fit.EXACT, Fit.ALIAS) and all(each.field for each in term.meanings)
    field = domain.fields.get(own[0].field or "") if is_plain and len(own) == 1 else None
    value = _wished_value(field, own[0]) if field else None
    return c.Constrain(domain.key, field.key, exactly(value)) if field and value else None


def _wished_value(field: Field, meaning: Meaning) -> str | None:
    if field.kind is Kind.CHOICE and isinstance(meaning.value, str):
        return meaning.value
    return YES if field.kind is Kind.FLAG and meaning.value is None else None
