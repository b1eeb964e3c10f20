"""From decisions to commands. This is where the tracker abstains: doubt is reported, and never settled."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from service.schema import Role
from service.understanding import commands as c
from service.understanding.commands import Browsing, Command, Signal
from service.understanding.decisions import HALVES, PICKS_BOOKING, USES, Decision, Verdict
from service.understanding.features import PROBE
from service.understanding.findings import BY_MEANING, TAGS, Finding
from service.understanding.marks import Day, Fit, Mark, Money, Number, Party, Period, Step, Term, Time
from service.understanding.orders import order_commands
from service.understanding.scene import Scene, overlap
from service.understanding.slots import Slot
from service.understanding.values import slot_commands


@dataclass(frozen=True, slots=True)
class Thresholds:
    """Chances. The defaults were chosen on dev."""

    possible: float = 0.2  # a decision above this that is not taken leaves doubt
    taken: float = 0.5
    clear: float = 0.75  # so does one that is taken below this
    order: float = 0.65  # to book, change or cancel, or to say yes
    consent: float = 0.9  # to book or to say yes, with no doubt left
    emergency: float = 0.35


THRESHOLDS = Thresholds()

_ORDERS = (Verdict.BOOK, Verdict.CHANGE, Verdict.CANCEL, Signal.YES, Signal.START_OVER)
_CONSENTS = (Verdict.BOOK, Signal.YES)
_COURTESIES = (Signal.GREET, Signal.THANK, Signal.BYE, Signal.REMARK)
_MISSES = (Signal.FOREIGN, Signal.OFF_TOPIC, Signal.UNCLEAR)
_CLOSING = (Signal.THANK, Signal.BYE, Signal.UNSURE)
# Doubt about these changes nothing that could be booked.
_HARMLESS = (*_COURTESIES, *Browsing, *HALVES, Verdict.SEEK, Verdict.SOURCE)
_CLAIMS = (*USES, *PICKS_BOOKING, Verdict.WORDS, Verdict.NOT_WORDS, Verdict.COMPARED)


def decode(scene: Scene, found: Sequence[Finding], limits: Thresholds = THRESHOLDS) -> list[Command]:
    """Never empty."""
    likeliest = sorted(found, key=lambda each: -each.chance)
    domains = _raised(likeliest, limits)
    taken = _taken(likeliest, domains, limits)
    signals = [each.decision for each in taken if isinstance(each.decision, Signal)]
    if Signal.FOREIGN in signals and Signal.EMERGENCY not in signals:
        return [Signal.FOREIGN]

    commands: list[Command] = list(order_commands(scene, taken))
    for domain in sorted(domains, key=lambda domain: _first_token(scene, domain, taken)):
        commands += _domain_commands(scene, domain, [each for each in taken if each.probe.domain == domain])
    unheld = list(_unheld(scene, taken, domains))
    commands += [*_seeks(commands, likeliest, domains, limits), *unheld]
    if not commands:
        commands += _either(likeliest, limits)
    if commands:
        signals = [each for each in signals if each not in (Signal.UNCLEAR, Signal.REMARK)]
    if commands or Signal.YES in signals:
        unread = _unread(scene, taken)
        commands += _admitted(scene, unread, likeliest, domains, limits)
        if unread or _is_close(likeliest, taken, limits):
            signals.append(Signal.UNSURE)
    elif not set(signals) - {Signal.UNSURE} or _hides_more(likeliest, signals, limits):
        signals.append(Signal.UNCLEAR)
    opening = [each for each in signals if each not in _CLOSING]
    return list(dict.fromkeys([*opening, *commands, *(each for each in signals if each in _CLOSING)]))


def _threshold(decision: Decision, limits: Thresholds) -> float:
    if decision is Signal.EMERGENCY:
        return limits.emergency
    return limits.order if decision in _ORDERS else limits.taken


def _raised(found: Sequence[Finding], limits: Thresholds) -> list[str]:
    """A domain that is merely the likeliest is raised by a clear decision about one of its slots."""
    raised = [each for each in found if each.decision is Verdict.RAISED and each.chance > limits.possible]
    domains = [each.probe.domain for each in raised if each.chance > limits.taken]
    if not domains and len(raised) == 1:
        own = (each for each in found if each.probe.slot and each.probe.domain == raised[0].probe.domain)
        domains = [each.probe.domain for each in own if each.chance > limits.consent][:1]
    return [domain for domain in domains if domain]


def _taken(found: Sequence[Finding], domains: Sequence[str], limits: Thresholds) -> list[Finding]:
    taken: list[Finding] = []
    for each in found:
        is_relevant = each.probe.domain in (None, *domains) or each.decision in PICKS_BOOKING
        is_likely = each.chance > _threshold(each.decision, limits)
        if (
            is_relevant
            and is_likely
            and not any(_compete(each, b) or _echoes(each, b, limits) for b in taken)
        ):
            taken.append(each)
    # A venue's name is a mark, and so the words that the network points to add nothing to it.
    return [each for each in taken if not any(_is_covered(each, other) for other in taken)]


def _compete(a: Finding, b: Finding) -> bool:
    """Whether both lay claim to the same words. A number belongs to one thing only."""
    if not (
        a.span and b.span and a.decision in _CLAIMS and b.decision in _CLAIMS and overlap(a.span, b.span)
    ):
        return False
    first, second, marks = a.probe.slot, b.probe.slot, (a.probe.mark, b.probe.mark)
    if first is second:
        return all(isinstance(mark, Term) for mark in marks)
    if first and second and first.domain is not second.domain:
        # "Both in the east", or "book Nandos and a taxi there".
        is_alike = first.field.role is second.field.role
        return not (is_alike or (marks[0] is marks[1] and isinstance(marks[0], Term | Time)))
    # "Tonight" is a day and a time, and "from Friday to Sunday" a day and a number of nights.
    is_calendar = all(isinstance(mark, Day | Time | Period) for mark in marks)
    is_alike = bool(first and second and first.field.kind is second.field.kind) or not (first and second)
    return is_alike or not (is_calendar and any(isinstance(mark, Day) for mark in marks))


def _echoes(weaker: Finding, stronger: Finding, limits: Thresholds) -> bool:
    """Whether both account for the same words by their meaning, which only one field, or none, can hold."""
    kinds = (*BY_MEANING, *TAGS)
    if not (weaker.span and stronger.span and weaker.decision in kinds and stronger.decision in kinds):
        return False
    if slot := weaker.probe.slot:
        is_named = weaker.probe.flags & PROBE("field_named")
        is_rival = slot is not stronger.probe.slot and not is_named
        return is_rival and slot.field.role is Role.OTHER and overlap(weaker.span, stronger.span)
    return weaker.chance < limits.clear and overlap(weaker.span, stronger.span)


def _is_rival(loser: Finding, winner: Finding) -> bool:
    """Whether two slots both wanted the very same words."""
    return loser.span == winner.span and loser.probe.slot is not winner.probe.slot and _compete(loser, winner)


def _is_covered(pointed: Finding, marked: Finding) -> bool:
    if pointed.probe.mark or not (pointed.span and marked.span and marked.probe.mark):
        return False
    is_claim = pointed.decision in _CLAIMS and marked.decision in _CLAIMS
    return is_claim and pointed.probe.slot is marked.probe.slot and overlap(pointed.span, marked.span)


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
    if Verdict.BOOK in decisions:
        yield c.Book(domain, Verdict.INSTEAD in decisions, Verdict.RETURN in decisions)


def _row(domain: str, finding: Finding) -> str:
    if isinstance(mark := finding.probe.mark, Term):
        return next((each.row for each in mark.meanings if each.domain == domain and each.row), "")
    return str(finding.probe.values[0])


def _unheld(scene: Scene, taken: Sequence[Finding], domains: Sequence[str]) -> Iterator[c.Unheld]:
    for each in taken:
        if each.decision in TAGS and each.span:
            before = (1 << scene.tokens(*each.span).stop) - 1
            domain = max(domains, key=lambda key: scene.named[key, None] & before, default=None)
            yield c.Unheld(domain, scene.words(each.span), each.decision is Verdict.QUESTION)


def _seeks(
    commands: Sequence[Command], found: Sequence[Finding], domains: Sequence[str], limits: Thresholds
) -> Iterator[c.Seek]:
    """For the domains that nothing else raises."""
    others = {each.domain for each in commands if isinstance(each, c.DomainCommand)}
    least = limits.taken if commands else limits.possible
    for each in found:
        domain = each.probe.domain
        if (
            each.decision is Verdict.SEEK
            and each.chance > least
            and domain in domains
            and domain not in others
        ):
            yield c.Seek(domain)


def _either(found: Sequence[Finding], limits: Thresholds) -> Iterator[c.Ambiguous]:
    chances: defaultdict[str, float] = defaultdict(float)
    for each in found:
        if each.decision in (Verdict.RAISED, Verdict.EITHER) and each.probe.domain:
            chances[each.probe.domain] += each.chance
    close = {domain: chance for domain, chance in chances.items() if chance > limits.possible}
    if len(close) > 1 and sum(close.values()) > limits.clear:
        yield c.Ambiguous(None, None, tuple(close))


def _is_close(found: Sequence[Finding], taken: Sequence[Finding], limits: Thresholds) -> bool:
    raised = {each.probe.domain for each in taken if each.decision is Verdict.RAISED}
    for each in found:
        if each.decision in _HARMLESS or (each.probe.slot and each.probe.domain not in raised):
            continue
        if limits.possible < each.chance < (limits.consent if each.decision in _CONSENTS else limits.clear):
            return True
        if each.chance > limits.taken and each.probe.mark and any(_is_rival(each, other) for other in taken):
            return True
    return False


def _hides_more(found: Sequence[Finding], signals: Sequence[Signal], limits: Thresholds) -> bool:
    """Whether a message that reads as mere courtesy seems to be about a domain as well."""
    is_about = any(each.decision is Verdict.RAISED and each.chance > limits.clear for each in found)
    return is_about and all(each in _COURTESIES for each in signals)


def _unread(scene: Scene, taken: Sequence[Finding]) -> list[Mark]:
    """The marks that are plainly values, and that nothing has used."""
    used = 0
    for each in taken:
        if each.decision not in (Verdict.SOURCE, Verdict.WHETHER, Verdict.ASK, *HALVES):
            used |= scene.token_set(*each.span) if each.span else each.probe.links[0]
    plain = (mark for mark in scene.marks if _is_plain(scene, mark))
    return [mark for mark in plain if not used & scene.token_set(mark.start, mark.end)]


def _is_plain(scene: Scene, mark: Mark) -> bool:
    match mark:
        case Term():
            is_word = any(each.value is None for each in mark.meanings)  # "hotel" is a domain, and a type
            return mark.fit is Fit.EXACT and not is_word
        case Number() | Time():
            return any(map(str.isdigit, scene.text[mark.start : mark.end]))
        case _:
            return isinstance(mark, Day | Money | Party | Step)


def _admitted(
    scene: Scene,
    unread: Sequence[Mark],
    found: Sequence[Finding],
    domains: Sequence[str],
    limits: Thresholds,
) -> Iterator[c.Unheld]:
    """The reply names an unread value that the network wavered over, and a price that nothing takes."""
    for mark in unread if domains else ():
        own = [each for each in found if each.probe.mark is mark and each.probe.domain in domains]
        if (
            isinstance(mark, Money)
            or sum(each.chance for each in own if each.decision in USES) > limits.possible
        ):
            yield c.Unheld(domains[0], scene.words((mark.start, mark.end)), is_question=False)
