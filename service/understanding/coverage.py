"""What a reading leaves in doubt, or unread. Doubt is reported, and never settled."""

from collections.abc import Iterator, Sequence

from service.dialogue.commands import (
    COURTESIES,
    Ask,
    Browsing,
    Command,
    Constrain,
    DomainCommand,
    Give,
    Signal,
    Unheld,
)
from service.schema import OneOf, OpenAt, Value
from service.understanding.choosing import compete
from service.understanding.clauses import Clauses
from service.understanding.decisions import AM_PM, Verdict
from service.understanding.findings import Finding
from service.understanding.marks import Day, Fit, Mark, Money, Number, Party, Step, Term, Time
from service.understanding.marks.index import JOINING
from service.understanding.thresholds import Threshold
from service.understanding.utterance import Span, Utterance, overlap

_HARMLESS = (*COURTESIES, *Browsing, *AM_PM, Verdict.SEEK, Verdict.SOURCE)  # to whatever could be booked
_ORDERS_AGAIN = (Verdict.BOOK, Verdict.RAISED, Verdict.CHANGE, Verdict.CANCEL)
_ASKING = (Verdict.ASK, Verdict.QUESTION, Verdict.TOTAL, Verdict.RAISED, Verdict.EITHER)
_UNMARKED_WISHES = (Verdict.WISH, Verdict.WITH, Verdict.WITHOUT, Verdict.WORDS, Verdict.NOT_WORDS)


def is_close(
    utterance: Utterance, found: Sequence[Finding], taken: Sequence[Finding], domains: Sequence[str]
) -> bool:
    """Whether any decision that matters could well have gone the other way."""
    yes = next((each.chance for each in found if each.decision is Signal.YES), 0)
    is_consent = utterance.context.pending and yes > Threshold.CONSENT
    is_order = not utterance.context.pending and any(each.decision is Verdict.BOOK for each in taken)
    for each in found:
        if each.decision in _HARMLESS or (each.probe.slot and each.probe.domain not in domains):
            continue
        if (is_consent and each.decision in _ORDERS_AGAIN) or (is_order and each.decision is Signal.YES):
            continue
        if any(_gives_the_same(each, other) for other in taken):
            continue
        if Threshold.POSSIBLE < each.chance < _settled(utterance, each):
            return True
        rivals = (
            other for other in taken if other.span == each.span and other.probe.slot is not each.probe.slot
        )
        if each.chance > Threshold.TAKEN and each.probe.mark and any(compete(each, o) for o in rivals):
            return True
    return False


def is_beside_the_point(utterance: Utterance, found: Sequence[Finding]) -> bool:
    """Whether a request that follows the answer to a read-back could only be a question, whichever it is."""
    has_value = any(not isinstance(each, Term) or is_plain(utterance, each) for each in utterance.own_marks)
    readings = {each.decision for each in found if each.chance > Threshold.POSSIBLE}
    is_later = bool(utterance.context.pending and utterance.request[0])
    return is_later and not has_value and readings <= {*_ASKING, *COURTESIES}


def _gives_the_same(doubted: Finding, taken: Finding) -> bool:
    """As "Friday" and "Friday to Sunday" do for the day of arrival."""
    mine, others = doubted.probe, taken.probe
    is_alike = (mine.slot, mine.values, doubted.decision) == (others.slot, others.values, taken.decision)
    return is_alike and bool(mine.slot and mine.values) and taken.chance > Threshold.CLEAR


def _settled(utterance: Utterance, finding: Finding) -> float:
    if finding.decision in (Signal.YES, Verdict.BOOK, Verdict.CANCEL) and utterance.context.pending:
        return Threshold.CONSENT  # to repeat the order is a yes too
    return Threshold.SURE if finding.decision in (Signal.YES, Verdict.BOOK) else Threshold.CLEAR


def read_spans(utterance: Utterance, taken: Sequence[Finding]) -> Iterator[Span]:
    for each in taken:
        if each.span and each.decision not in AM_PM:
            yield each.span
        elif inside := each.probe.links[0]:
            yield utterance.span((inside & -inside).bit_length() - 1, inside.bit_length() - 1)


def unread_marks(utterance: Utterance, clauses: Clauses, read: Sequence[Span]) -> list[Mark]:
    """Those of the request that are plainly values, that nothing has used, and that are no aside."""
    marks = (mark for mark in utterance.own_marks if is_plain(utterance, mark))
    marks_read = [e for e in utterance.marks if any(overlap((e.start, e.end), span) for span in read)]
    return [mark for mark in marks if mark not in marks_read and not _is_idle(clauses, mark, marks_read)]


def _is_idle(clauses: Clauses, mark: Mark, read: Sequence[Mark]) -> bool:
    """A sum of money that no other replaces is a budget, unless it is in an aside."""
    if isinstance(mark, Money) and not any(isinstance(each, Money) for each in read):
        return clauses.has_aside((mark.start, mark.end))
    return clauses.idleness((mark.start, mark.end)) > Threshold.TAKEN


def is_plain(utterance: Utterance, mark: Mark) -> bool:
    match mark:
        case Term():
            is_word = any(each.value is None for each in mark.meanings)  # "hotel" is a domain, and a type
            return mark.fit is Fit.EXACT and not is_word
        case Number() | Time():
            return any(map(str.isdigit, utterance.text[mark.start : mark.end]))
        case _:
            return isinstance(mark, Day | Money | Party | Step)


def is_scrap(command: Command, commands: Sequence[Command], utterance: Utterance) -> bool:
    """Whether a wish only repeats what was read or is held, as "tonight" does beside its date."""
    if not isinstance(command, Unheld) or command.is_question:
        return False
    context, domain = utterance.context, command.domain or ""
    own = [each for each in commands if isinstance(each, DomainCommand) and each.domain == domain]
    wishes = [*context.constraints.get(domain, {}).values()]
    wishes += [each.constraint for each in own if isinstance(each, Constrain)]
    wishes += [each.whether for each in own if isinstance(each, Ask) and each.whether]
    held: set[Value | None] = {None, *context.details.get(domain, {}).values()}
    held |= {each.value for each in own if isinstance(each, Give)}
    held |= {each.date for each in wishes if isinstance(each, OpenAt)}
    held |= {value for each in wishes if isinstance(each, OneOf) for value in each.values}

    def is_held(mark: Mark) -> bool:
        if isinstance(mark, Term) and mark.fit is Fit.EXACT:  # a domain's own noun has no field and no value
            return any(
                e.domain == domain and e.value in held and (e.value or not e.field) for e in mark.meanings
            )
        if isinstance(mark, Time):
            return not held.isdisjoint(mark.readings)
        return isinstance(mark, Day) and mark.date in held

    covered = {
        word
        for mark in filter(is_held, utterance.own_marks)
        for word in utterance.words((mark.start, mark.end)).lower().split()
    }
    return bool(own) and {*command.words.lower().split()} <= covered | JOINING


def wavered_over(found: Sequence[Finding], domains: Sequence[str]) -> Iterator[Span]:
    """Doubt between a field and no field is no doubt that something was wished for."""
    own = (each for each in found if each.probe.domain in (None, *domains))
    wishes = [(each.span, each.chance) for each in own if each.span and each.decision in _UNMARKED_WISHES]
    return (a for a, _ in wishes if sum(chance for b, chance in wishes if overlap(a, b)) > Threshold.CHEAP)
