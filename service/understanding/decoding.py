"""From decisions to commands. This is where the tracker abstains: doubt is reported, and never settled."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from service.dialogue import commands as c
from service.dialogue.commands import Browsing, Command, Signal
from service.schema import Kind
from service.understanding.chances import CERTAIN, CLEAR, LIKELY, POSSIBLE
from service.understanding.choosing import raised, take
from service.understanding.decisions import HALVES, Verdict
from service.understanding.doubts import COURTESIES, admissions, is_close, off_topic_parts, unread_marks
from service.understanding.findings import TAGS, Finding
from service.understanding.hedges import is_hedged
from service.understanding.leftovers import COUNTED, leftovers
from service.understanding.lists import as_listed
from service.understanding.marks import Fit, Mark, Money, Number, Term
from service.understanding.marks.index import JOINING
from service.understanding.marks.words import EVERYDAY, stem
from service.understanding.orders import order_commands
from service.understanding.scene import Scene, Span, overlap
from service.understanding.slots import Slot
from service.understanding.values import slot_commands

_FEWEST_QUOTED = 3  # words
_CLOSING = (Signal.THANK, Signal.BYE, Signal.UNSURE)
_EMPTY = (Signal.UNCLEAR, Signal.REMARK, Signal.OFF_TOPIC)  # each says that there is nothing to act on
_NO_WISH = (*_EMPTY, Signal.DECLINE, Signal.NEVER_MIND, Signal.BYE, Signal.EMERGENCY)


def decode(scene: Scene, leanings: Sequence[Finding]) -> list[Command]:
    """Never empty."""
    found = sorted(leanings, key=lambda each: -each.chance)
    domains = raised(scene, found)
    taken = as_listed(scene, take(scene, found, domains))
    signals = {each.decision: each.chance for each in taken if isinstance(each.decision, Signal)}
    if Signal.FOREIGN in signals and Signal.EMERGENCY not in signals:
        return [Signal.FOREIGN]

    commands = _commands(scene, found, taken, domains)
    if signals.keys().isdisjoint(_NO_WISH):
        commands += leftovers(scene, taken, domains, commands)
    if not commands and all(each in (*_EMPTY, *COURTESIES) for each in signals):
        commands = [*_either(found)] or [*_called(scene)]
    said = list(signals)
    if commands:
        said = [each for each in said if each not in _EMPTY]
        if signals.get(Signal.OFF_TOPIC, 0) > CLEAR and domains:
            commands += off_topic_parts(scene, taken, domains)
    if commands or Signal.YES in said:
        used = [each.span for each in taken if each.span and each.decision not in HALVES]
        is_doubtful = is_close(scene, found, taken, domains) or is_hedged(scene, used, [*said, *commands])
        said += [Signal.UNSURE] * bool(unread_marks(scene, taken) or is_doubtful)
    elif not set(said) - {Signal.UNSURE} or _hides_more(found, said):
        said.append(Signal.UNCLEAR)
    opening = [each for each in said if each not in _CLOSING]
    return list(dict.fromkeys([*opening, *commands, *(each for each in said if each in _CLOSING)]))


def _commands(
    scene: Scene, found: Sequence[Finding], taken: Sequence[Finding], domains: Sequence[str]
) -> list[Command]:
    commands: list[Command] = list(order_commands(scene, taken))
    for domain in sorted(domains, key=lambda domain: _first_token(scene, domain, taken)):
        commands += _domain_commands(scene, domain, [each for each in taken if each.probe.domain == domain])
    unheld = [*_unheld(scene, taken, domains), *admissions(scene, found, taken, domains)]
    unheld = [each for each in unheld if each.words.lower() not in JOINING]
    unheld = [a for a in unheld if not any(a.words != b.words and a.words in b.words for b in unheld)]
    if not domains and any(each.decision is Signal.OFF_TOPIC for each in taken):
        # With a row under discussion, an odd question is likelier to be about it.
        unheld = [each for each in unheld if each.is_question and scene.context.focus]
    return [*commands, *_seeks(scene, commands, found, domains), *unheld]


def _first_token(scene: Scene, domain: str, taken: Sequence[Finding]) -> int:
    """Its bit, which sorts as its place does. A domain that the words do not name comes first."""
    tokens = scene.named[domain, None]
    for each in taken:
        tokens |= each.probe.links[0] if each.probe.domain == domain and each.probe.mark else 0
    return tokens & -tokens


def _domain_commands(scene: Scene, domain: str, taken: Sequence[Finding]) -> Iterator[Command]:
    by_slot: defaultdict[Slot, list[Finding]] = defaultdict(list)
    for each in sorted(taken, key=lambda each: each.span or (len(scene.text), 0)):
        if each.probe.slot and each.decision is not Verdict.COMPARED:
            by_slot[each.probe.slot].append(each)
    for slot, own in by_slot.items():
        yield from slot_commands(scene, slot, sorted(own, key=lambda each: -each.chance))

    decisions = {each.decision for each in taken if not each.probe.slot}
    compared = [each for each in taken if each.decision is Verdict.COMPARED]
    picked = [each for each in taken if each.decision is Verdict.PICKED]
    if Verdict.COMPARE in decisions:
        rows = (_row(domain, each) for each in sorted(compared, key=lambda each: each.probe.links[0]))
        yield c.Compare(domain, tuple(dict.fromkeys(rows)))
    elif len(picked) == 1:
        yield c.Pick(domain, _row(domain, picked[0]))
    elif picked:
        yield c.Compare(domain, tuple(_row(domain, each) for each in picked))
    yield from (c.Browse(domain, how) for how in Browsing if how in decisions)
    if Verdict.DESCRIBE in decisions:
        yield c.Ask(domain)
    if decisions & {Verdict.BOOK, Verdict.RETURN}:
        yield c.Book(domain, Verdict.INSTEAD in decisions, Verdict.RETURN in decisions)


def _row(domain: str, finding: Finding) -> str:
    if isinstance(mark := finding.probe.mark, Term):
        return next((each.row for each in mark.meanings if each.domain == domain and each.row), "")
    return str(finding.probe.values[0])


def _unheld(scene: Scene, taken: Sequence[Finding], domains: Sequence[str]) -> Iterator[c.Unheld]:
    held = [each for each in taken if each.probe.slot and not _is_name(each)]
    for each in taken:
        if each.decision not in TAGS or not (span := each.span):
            continue
        is_question, sentence = each.decision is Verdict.QUESTION, scene.sentence(span)
        if is_question and not any(overlap(sentence, other.span or sentence) for other in held):
            # A scrap of a question would make no sense in a reply.
            is_scrap = len(scene.words(span).split()) < _FEWEST_QUOTED
            is_scrap |= (
                len(scene.words((sentence[0], span[0])).split()) == 1 and "," not in scene.text[: span[0]]
            )
            span = sentence if is_scrap else (span[0], sentence[1])
        elif is_question and each.chance < LIKELY:
            continue
        elif noun := COUNTED.match(scene.text, span[1]):
            span = (span[0], noun.end()) if any(_is_number(mark, span) for mark in scene.marks) else span
        before = (1 << scene.tokens(*span).stop) - 1
        domain = max(domains, key=lambda key: scene.named[key, None] & before, default=None)
        yield c.Unheld(domain, scene.words(span), is_question)


def _is_number(mark: Mark, span: Span) -> bool:
    return isinstance(mark, Number) and mark.end == span[1]


def _is_name(finding: Finding) -> bool:
    return bool(finding.probe.slot and finding.probe.slot.field.kind is Kind.NAME)


def _seeks(
    scene: Scene, commands: Sequence[Command], found: Sequence[Finding], domains: Sequence[str]
) -> Iterator[c.Seek]:
    """For the domains that nothing else raises."""
    wanting = set(domains) - {each.domain for each in commands if isinstance(each, c.DomainCommand)}
    least = LIKELY if commands else POSSIBLE
    for each in found:
        is_sought = each.decision is Verdict.SEEK and each.chance > least
        if each.probe.domain in wanting and (is_sought or _is_sought_by_name(scene, each, found)):
            yield c.Seek(each.probe.domain)


def _is_sought_by_name(scene: Scene, raising: Finding, found: Sequence[Finding]) -> bool:
    """With a price that nothing takes, as "a hotel under $200"; or with nothing, as "cafes for Sunday"."""
    if raising.decision is not Verdict.RAISED or not scene.named[raising.probe.domain or "", None]:
        return False
    others = (each for each in found if each is not raising and each.decision not in HALVES)
    is_alone = raising.chance > CERTAIN and all(each.chance < POSSIBLE for each in others)
    return is_alone or any(isinstance(mark, Money) for mark in scene.marks)


def _either(found: Sequence[Finding]) -> Iterator[c.Ambiguous]:
    chances: defaultdict[str, float] = defaultdict(float)
    for each in found:
        if each.decision in (Verdict.RAISED, Verdict.EITHER) and each.probe.domain:
            chances[each.probe.domain] += each.chance
    close = {domain: chance for domain, chance in chances.items() if chance > POSSIBLE}
    if len(close) > 1 and sum(close.values()) > CLEAR:
        yield c.Ambiguous(None, None, tuple(close))


def _called(scene: Scene) -> Iterator[c.Seek]:
    """A word that means nothing but what the operator says it does needs no network to be understood."""
    terms = (mark for mark in scene.marks if isinstance(mark, Term) and mark.fit in (Fit.EXACT, Fit.ALIAS))
    for term in terms:
        word = scene.words((term.start, term.end)).lower()
        domains = [scene.town.schema[each.domain] for each in term.meanings if each.field is None]
        is_own = word.isalpha() and not {word, stem(word)} & EVERYDAY
        if is_own and len(domains) == 1 and word in map(str.lower, domains[0].words):
            yield c.Seek(domains[0].key)


def _hides_more(found: Sequence[Finding], signals: Sequence[Signal]) -> bool:
    """Whether a message that reads as mere courtesy seems to be about a domain as well."""
    is_about = any(each.decision is Verdict.RAISED and each.chance > CLEAR for each in found)
    return is_about and all(each in COURTESIES for each in signals)
