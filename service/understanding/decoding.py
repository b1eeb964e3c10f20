"""From one request's decisions to its commands."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from service.dialogue import commands as c
from service.dialogue.carrying import setting
from service.dialogue.commands import COURTESIES, Browsing, Command, Signal
from service.dialogue.heard import is_idle
from service.schema import Kind, Role
from service.schema.calendar import DAY_MINUTES
from service.understanding.choosing import raised, take
from service.understanding.clauses import Clauses
from service.understanding.coverage import (
    is_beside_the_point,
    is_close,
    is_scrap,
    read_spans,
    unread_marks,
    wavered_over,
)
from service.understanding.decisions import UNHELD, USES, Decision, Verdict
from service.understanding.findings import Finding
from service.understanding.marks import Day, Duration, Mark, Money, Reference, Term, Time, Unit
from service.understanding.orders import order_commands
from service.understanding.slots import Slot
from service.understanding.thresholds import Threshold
from service.understanding.utterance import Span, Utterance, overlap
from service.understanding.values import slot_commands

EMPTY = (Signal.UNCLEAR, Signal.REMARK, Signal.OFF_TOPIC)  # each says that there is nothing to act on
_CLOSING = (Signal.THANK, Signal.BYE, Signal.UNSURE)
_VACANCIES: dict[Decision, Literal["any", "earliest", "latest"]] = {
    Verdict.FREE_TIMES: "any",
    Verdict.FIRST_FREE_TIME: "earliest",
    Verdict.LAST_FREE_TIME: "latest",
}


class CommandDecoder:
    def __init__(self, utterance: Utterance, clauses: Clauses, leanings: Sequence[Finding]) -> None:
        self._utterance, self._clauses = utterance, clauses
        self._found = sorted(leanings, key=lambda each: -each.chance)
        self.domains = raised(self._found)
        self._taken = take(utterance, self._found, self.domains)
        self._chances = {each.decision: each.chance for each in self._taken if not each.probe.domain}
        self._notes = clauses.notes(utterance.request) if Verdict.NOTE in self._chances else []
        is_summed = any(each.decision is Verdict.GUESTS for each in self._taken)
        self._guests, parts = clauses.guests(utterance.request) if is_summed else (0, [])
        self._read = [*read_spans(utterance, self._taken), *self._notes, *parts]

    @property
    def is_alternative(self) -> bool:
        return Verdict.ALTERNATIVE in self._chances

    def commands(self) -> list[Command]:
        """Never empty."""
        signals: list[Command] = [each for each in self._chances if isinstance(each, Signal)]
        if Signal.EMERGENCY in signals and self._chances[Signal.EMERGENCY] < Threshold.SURE:
            signals[signals.index(Signal.EMERGENCY)] = c.Alarm()
        if Signal.FOREIGN in signals:
            return [each for each in signals if each in (Signal.FOREIGN, Signal.EMERGENCY, c.Alarm())]
        unread = unread_marks(self._utterance, self._clauses, self._read)
        commands = list(self._business())
        if commands and self.domains:
            missed = [(each.start, each.end) for each in unread if self._was_nearly_taken(each)]
            commands += self._admissions([*wavered_over(self._found, self.domains), *missed])
        scraps = [each for each in commands if is_scrap(each, commands, self._utterance)]
        commands = [each for each in commands if each not in scraps]
        if commands:
            is_partly_off = self.domains and self._chances.get(Signal.OFF_TOPIC, 0) > Threshold.CLEAR
            if is_partly_off and all(isinstance(each, c.Ask) for each in commands):
                is_partly_off, signals = False, [*signals, Signal.UNSURE]  # its one question has an answer
            signals = [each for each in signals if each not in EMPTY] + [Signal.OFF_TOPIC] * bool(
                is_partly_off
            )
        if commands or Signal.YES in signals:
            is_doubtful = (
                unread or scraps or is_close(self._utterance, self._found, self._taken, self.domains)
            )
            signals += [Signal.UNSURE] * bool(is_doubtful or self._is_qualified(signals, commands))
        elif not set(signals) - {Signal.UNSURE, c.Alarm()} or self._hides_more(signals):
            signals += self._fallback(signals)
        if _are_questions([*signals, *commands]) and is_beside_the_point(self._utterance, self._found):
            signals = [each for each in signals if each is not Signal.UNSURE]
        opening = [each for each in signals if each not in _CLOSING]
        return list(dict.fromkeys([*opening, *commands, *(each for each in signals if each in _CLOSING)]))

    def _was_nearly_taken(self, mark: Mark) -> bool:
        """A sum of money always was, since one in another currency is offered to no slot."""
        uses = (each for each in self._found if each.probe.mark is mark and each.decision in USES)
        return isinstance(mark, Money) or (isinstance(mark, Day | Term) and any(uses))

    def _is_qualified(self, signals: Sequence[Command], commands: Sequence[Command]) -> bool:
        """A yes that shares its request with a question may hang on the answer."""
        if self._utterance.context.pending:
            is_aside = self._clauses.idleness(self._utterance.request) > Threshold.SURE
            schema = self._utterance.town.schema
            questions = (each for each in commands if isinstance(each, c.Ask | c.Unheld | c.Total))
            return Signal.YES in signals and (is_aside or not all(is_idle(e, schema) for e in questions))
        is_order = any(isinstance(each, c.Book) for each in commands)
        return is_order and (self._clauses.has_aside(self._utterance.request) or self._names_only_others())

    def _names_only_others(self) -> bool:
        """As "book a table" does, if it was taken for the train under discussion."""
        utterance = self._utterance
        named = {domain for domain in utterance.town.schema if utterance.named[domain, None]}
        return bool(named) and named.isdisjoint(self.domains)

    def _business(self) -> Iterator[Command]:
        utterance = self._utterance
        commands: list[Command] = list(order_commands(utterance, self._taken))
        if not commands:
            references = (each for each in utterance.own_marks if isinstance(each, Reference))
            commands += [c.Show(c.Which(reference=each.text)) for each in references]
        either = [] if self.domains else self._either()
        for domain in sorted(self.domains, key=self._first_token):
            commands += self._of_domain(domain)
        # Beside new words, taking the old ones off replaces them. If in doubt, both are kept.
        is_cleared = self._chances.get(Verdict.NO_NOTE, 0) > (Threshold.CLEAR if self._notes else 0)
        commands += [c.Note("")] * is_cleared + [c.Note(utterance.words(span)) for span in self._notes]
        unheld = list(self._unheld())
        if Verdict.TOTAL in self._chances:
            length = self._length_of_hire()
            commands.append(c.Total(next(iter(self.domains), None), _minutes(length) if length else None))
            said = utterance.words((length.start, length.end)) if length else None
            unheld = [each for each in unheld if not (said and said in each.words)]
        yield from (*either, *commands, *self._seeks(commands), *unheld)

    def _length_of_hire(self) -> Duration | None:
        """As in "how much for three hours?". No booking has such a detail, so no slot takes it."""
        used = [each.span for each in self._taken if each.span and each.probe.mark]
        lengths = (each for each in self._utterance.own_marks if isinstance(each, Duration))
        return next((e for e in lengths if not any(overlap((e.start, e.end), span) for span in used)), None)

    def _first_token(self, domain: str) -> int:
        """Its bit, which sorts as its place does. A domain that the words do not name comes first."""
        tokens = self._utterance.named[domain, None]
        for each in self._taken:
            tokens |= each.probe.links[0] if each.probe.domain == domain and each.probe.mark else 0
        return tokens & -tokens

    def _of_domain(self, domain: str) -> Iterator[Command]:
        taken = [each for each in self._taken if each.probe.domain == domain]
        decisions = {each.decision for each in taken if not each.probe.slot}
        compared = sorted(
            (e for e in taken if e.decision is Verdict.COMPARED),
            key=lambda e: (e.probe.links[0], e.probe.flags),
        )
        rows = tuple(dict.fromkeys(_row(domain, each) for each in compared))
        picked = [_row(domain, each) for each in taken if each.decision is Verdict.PICKED]
        if decisions & {Verdict.LOWEST, Verdict.HIGHEST} and len(picked) == 1:
            picked = []  # "the last train" is the last of all, and not also the last that was listed
        is_comparison = Verdict.COMPARE in decisions or len(rows) > 1
        by_slot: defaultdict[Slot, list[Finding]] = defaultdict(list)
        for each in sorted(taken, key=lambda each: each.span or (len(self._utterance.text), 0)):
            if each.probe.slot and each.decision is not Verdict.COMPARED:
                by_slot[each.probe.slot].append(each)
        for slot, own in by_slot.items():
            than = rows[0] if rows and not is_comparison else None
            own.sort(key=lambda each: -each.chance)
            yield from slot_commands(self._utterance, slot, own, guests=self._guests, than=than)
        yield from self._day_of_delay(domain, taken)
        if is_comparison or len(picked) > 1:
            yield c.Compare(domain, rows or tuple(picked) * (len(picked) > 1))
        elif picked or Verdict.OTHER in decisions:
            yield c.Pick(domain, picked[0]) if picked else self._other(domain)
        yield from (c.Browse(domain, how) for how in Browsing if how in decisions)
        yield from (c.Vacancies(domain, wants) for each, wants in _VACANCIES.items() if each in decisions)
        if Verdict.DESCRIBE in decisions:
            yield c.Ask(domain)
        if decisions & {Verdict.BOOK, Verdict.RETURN, Verdict.AGAIN}:
            yield c.Book(domain, *(e in decisions for e in (Verdict.INSTEAD, Verdict.RETURN, Verdict.AGAIN)))

    def _day_of_delay(self, domain: str, taken: Sequence[Finding]) -> Iterator[Command]:
        """ "In four hours" is a date as well as a time."""
        schema = self._utterance.town.schema[domain]
        field = schema.detail_for(Role.DATE) or schema.field_for(Role.DATE)
        times = {each.span for each in taken if each.decision in USES and isinstance(each.probe.mark, Time)}
        if field and not any(each.probe.slot and each.probe.slot.field is field for each in taken):
            days = (e for e in self._utterance.marks if isinstance(e, Day) and (e.start, e.end) in times)
            yield from (setting(schema, field, each.date) for each in days)

    def _other(self, domain: str) -> Command:
        context = self._utterance.context
        pair = [row.key for row in context.listed if row.domain == domain]
        pair = pair if len(pair) > 1 else list(context.offered[-2:])
        others = [key for key in pair if domain not in context.focus or key != context.focus[domain].key]
        return c.Pick(domain, others[0]) if len(others) == 1 else c.Browse(domain, Browsing.MORE)

    def _unheld(self) -> Iterator[c.Unheld]:
        utterance = self._utterance
        is_off_topic = not self.domains and Signal.OFF_TOPIC in self._chances
        for each in self._taken:
            if each.decision not in UNHELD or not each.span:
                continue
            is_question = each.decision is Verdict.QUESTION
            # With a row under discussion, an odd question is likelier to be about it.
            is_ignored = is_off_topic and not (is_question and utterance.context.focus)
            if not is_ignored and not any(overlap(each.span, note) for note in self._notes):
                before = (1 << utterance.tokens(*each.span).stop) - 1
                domain = max(self.domains, key=lambda key: utterance.named[key, None] & before, default=None)
                yield c.Unheld(domain, utterance.words(each.span), is_question)

    def _admissions(self, spans: Sequence[Span]) -> Iterator[c.Unheld]:
        read = list(self._read)
        for span in spans:
            if self._utterance.words(span) and not any(overlap(span, other) for other in read):
                read.append(span)
                yield c.Unheld(self.domains[0], self._utterance.words(span), is_question=False)

    def _seeks(self, commands: Sequence[Command]) -> Iterator[c.Seek]:
        """For the domains that nothing else raises."""
        wanting = set(self.domains) - {each.domain for each in commands if isinstance(each, c.DomainCommand)}
        least = Threshold.TAKEN if commands else Threshold.POSSIBLE
        for each in self._found:
            if each.decision is Verdict.SEEK and each.probe.domain in wanting and each.chance > least:
                yield c.Seek(each.probe.domain)

    def _either(self) -> list[Command]:
        """With the details that the request gives, which any of the domains could use."""
        chances: defaultdict[str, float] = defaultdict(float)
        for each in self._found:
            if each.decision in (Verdict.RAISED, Verdict.EITHER) and each.probe.domain:
                chances[each.probe.domain] += each.chance
        close = [domain for domain, chance in chances.items() if chance > Threshold.POSSIBLE]
        is_other_business = any(each not in (*EMPTY, *COURTESIES, *UNHELD) for each in self._chances)
        is_plain = any(e.decision is Verdict.EITHER and e.chance > Threshold.CLEAR for e in self._found)
        if len(close) < 2 or sum(map(chances.__getitem__, close)) < Threshold.CLEAR:
            return []
        if is_other_business and not is_plain:
            return []
        self._taken = take(self._utterance, self._found, close[:1])
        given = [each for each in self._of_domain(close[0]) if isinstance(each, c.Give)]
        return [c.Ambiguous(None, None, tuple(close)), *given]

    def _hides_more(self, signals: Sequence[Command]) -> bool:
        """Whether a request that reads as mere courtesy seems to be about a domain as well."""
        is_about = any(e.decision is Verdict.RAISED and e.chance > Threshold.CLEAR for e in self._found)
        return is_about and all(each in COURTESIES for each in signals)

    def _fallback(self, signals: Sequence[Command]) -> list[Command]:
        """No decision was likely enough to take."""
        if self._clauses.idleness(self._utterance.request) > Threshold.TAKEN:
            return [Signal.REMARK]
        asking = sum(each.chance for each in self._found if each.decision in (Verdict.ASK, Verdict.QUESTION))
        is_open = self._utterance.context.pending and self._utterance.text.rstrip().endswith("?")
        if asking > Threshold.POSSIBLE or is_open:
            words = self._utterance.words(self._utterance.request)
            return [c.Unheld(next(iter(self.domains), None), words, is_question=True), Signal.UNSURE]
        if self.domains and self.domains[0] != self._utterance.context.domain:
            return [c.Seek(self.domains[0]), Signal.UNSURE]
        is_wavering = Signal.UNSURE in signals and self._utterance.context.pending
        return [Signal.YES] if is_wavering else [Signal.UNCLEAR]


def _are_questions(commands: Sequence[Command]) -> bool:
    rest = [each for each in commands if each not in _CLOSING]
    return bool(rest) and all(
        isinstance(each, c.Ask | c.Total) or (isinstance(each, c.Unheld) and each.is_question)
        for each in rest
    )


def _minutes(length: Duration) -> int:
    return length.amount * (DAY_MINUTES if length.unit is Unit.DAYS else 1)


def _row(domain: str, finding: Finding) -> str:
    slot, mark = finding.probe.slot, finding.probe.mark
    if isinstance(mark, Term) and slot and slot.field.kind is Kind.NAME:
        return next((each.row for each in mark.meanings if each.domain == domain and each.row), "")
    return str(finding.probe.values[0])
