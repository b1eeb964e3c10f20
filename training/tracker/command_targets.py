"""The decisions that would give an example's commands."""

from collections.abc import Iterator, Sequence

from service.dialogue import commands as c
from service.dialogue.commands import Browsing, Signal
from service.schema import NO, YES, Anything, Between, Constraint, Kind, NoneOf, OneOf, OpenAt, Value
from service.understanding.clauses import Tag
from service.understanding.decisions import (
    AM_PM,
    ORDERS,
    SORTS,
    UNHELD,
    UNMARKED,
    USES,
    VACANCIES,
    Decision,
    Verdict,
    bit,
    bits,
)
from service.understanding.marks import Day, Period, Term, Time
from service.understanding.probes import Probe, as_text
from service.understanding.slots import SlotSort
from service.understanding.utterance import Span, Utterance, overlap
from service.understanding.values import CONSTANTS, beyond, period_of
from training.tracker.example import Example
from training.tracker.targets import Targets

_VALUES = bits([*USES, *UNMARKED, Verdict.REFER, Verdict.SOURCE, Verdict.WHETHER])
_SHIFTS = (Verdict.PLUS, Verdict.MINUS, Verdict.ONE_MORE, Verdict.ONE_FEWER)
_STATED = tuple(each for each in (*USES, *UNMARKED) if each not in _SHIFTS)
_BY_KIND: dict[type, tuple[Decision, ...]] = {
    c.Seek: (Verdict.SEEK, Verdict.RAISED),
    c.Refer: (Verdict.REFER, Verdict.SOURCE),
    c.Sort: SORTS,
    c.Browse: tuple(Browsing),
    c.Pick: (Verdict.PICKED,),
    c.Compare: (Verdict.COMPARE, Verdict.COMPARED),
    c.Ask: (Verdict.ASK, Verdict.DESCRIBE, Verdict.WHETHER),
    c.Unheld: UNHELD,
    c.Ambiguous: (Verdict.EITHER,),
    c.Shift: _SHIFTS,
    c.Book: (Verdict.BOOK, Verdict.INSTEAD, Verdict.RETURN),
    **dict(ORDERS.items()),
}
_ONLY_WRITTEN = (Verdict.NOTE, Verdict.RETRACT, Verdict.GUESTS, Verdict.TOTAL, Signal.UNSURE, *VACANCIES)
_MAY_HIDE: dict[object, tuple[Decision, ...]] = {
    c.Unheld: (Verdict.NOTE, Verdict.TOTAL, *VACANCIES),
    c.Change: (Verdict.RETRACT,),
    c.Give: (Verdict.GUESTS,),
    c.Refer: (Verdict.AGAIN,),
    c.Constrain: (Verdict.NOTE, Verdict.ALL_OF),
    c.Browse: (Verdict.OTHER,),
    Signal.NO: (Verdict.RETRACT,),
    Signal.DECLINE: (Verdict.RETRACT, Signal.UNSURE),
}
_MOST_IN_ONE_REQUEST = 8
_BY_PART: dict[SlotSort, type] = {SlotSort.FIELD: c.Constrain, SlotSort.DETAIL: c.Give, SlotSort.NEAR: c.Near}


def raised_domains(example: Example) -> list[str]:
    own = (each for each in example.commands if isinstance(each, c.DomainCommand | c.Unheld | c.Ambiguous))
    return list(dict.fromkeys(each.domain for each in own if each.domain))


class CommandTargets(Targets):
    def __init__(self, utterance: Utterance, probes: Sequence[Probe], example: Example) -> None:
        super().__init__(utterance, probes)
        self._example = example
        self.missed: list[c.Command] = []  # that no decision can give
        self._spans: Sequence[Span] = ()
        for domain in raised_domains(example):
            self.choose(self.about("domain", domain), Verdict.RAISED)
        for index, command in enumerate(example.commands):
            self._spans = example.spans.get(index, ())
            if not self._label(command):
                self.missed.append(command)
        self._close_unlabelled()
        self._close_unknown()

    def _label(self, command: c.Command) -> bool:
        match command:
            case Signal():
                return self.choose(self.about("message"), command)
            case c.Seek(domain):
                return self.choose(self.about("domain", domain), Verdict.SEEK)
            case c.Browse(domain, how):
                return self.choose(self.about("domain", domain), how)
            case c.Book(domain, is_instead, is_return):
                extras = [Verdict.INSTEAD] * is_instead + [Verdict.RETURN] * is_return
                return self.choose(self.about("domain", domain), Verdict.BOOK, *extras)
            case c.Constrain(domain, key, constraint):
                return self._constrain(self.slot(domain, key, SlotSort.FIELD), constraint)
            case c.Give(domain, key, value):
                return self._constrain(self.slot(domain, key, SlotSort.DETAIL), OneOf((value,)))
            case c.Ask(domain, None):
                return self.choose(self.about("domain", domain), Verdict.DESCRIBE)
            case c.Ask(domain, str(key), whether):
                own = self.slot(domain, key, SlotSort.FIELD)
                if whether and whether not in (OneOf((YES,)), OneOf((NO,))):
                    self._constrain(own, whether, Verdict.WHETHER)
                else:
                    self._point(own[:1])
                return self.choose(own[:1], Verdict.ASK)
            case c.Sort(domain, key, is_descending, is_relative):
                return self.choose(
                    self.slot(domain, key, SlotSort.FIELD)[:1], SORTS[2 * is_descending + is_relative]
                )
            case c.Refer(domain, key, source):
                return self._refer(self.slot(domain, key), source)
            case c.Shift(domain, key, amount):
                return self._shift(self.slot(domain, key), amount)
            case c.Near(domain, row, source, is_question):
                own = self.slot(domain, "", SlotSort.NEAR)
                self.choose(own[:is_question], Verdict.ASK)
                return self.choose(self._holding(own, row), Verdict.IS) if row else self._refer(own, source)
            case c.Pick(domain, row):
                return self.choose(self._holding(self.about("row", domain), row), Verdict.PICKED)
            case c.Compare(domain, rows):
                self.choose(self.about("domain", domain), Verdict.COMPARE)
                return all([self.choose(self._naming(domain, row), Verdict.COMPARED) for row in rows])  # noqa: C419
            case c.WrongWeekday(domain, date):
                dated = self.where(
                    lambda p: p.domain == domain and isinstance(p.mark, Day) and date in p.values
                )
                return self.choose([each for each in dated if self.kind(each) is Kind.DATE], Verdict.IS)
            case c.Ambiguous(str(domain), str(key), options):
                return self.choose(self._holding(self.slot(domain, key), options[0]), Verdict.IS)
            case c.Ambiguous(options=options):
                return self.choose(
                    [i for each in options for i in self.about("domain", each)], Verdict.EITHER
                )
            case c.Unheld(words=words, is_question=is_question):
                span = self._find(words) or (0, len(self.utterance.text))
                return self.unheld(span, is_question=is_question)
            case c.Change(which) | c.Cancel(which) | c.Show(which):
                order, picks = ORDERS[type(command)]
                self.choose(self.about("message"), order, *[Verdict.ALL] * which.is_all)
                return self._which(which, picks)
        return False

    def _constrain(self, own: Sequence[int], constraint: Constraint, *also: Decision) -> bool:
        """`own` are the probes of one slot, its own first."""
        if not own:
            return False
        match constraint:
            case Anything():
                found = [self.choose(own[:1], Verdict.ANY)]
            case OneOf(values):
                found = [self._value(own, value, Verdict.IS, *also) for value in values]
            case NoneOf(values):
                found = [self._value(own, value, Verdict.NOT, *also) for value in values]
            case Between():
                found = list(self._between(own, constraint, *also))
            case OpenAt(date, time):
                found = [self._open_at(own, date, time, *also)]
        if not all(found):
            for index in own:
                self.open[index] &= ~_VALUES | self.chosen[index]
        return all(found)

    def _value(self, own: Sequence[int], value: Value, use: Verdict, *also: Decision) -> bool:
        if self.choose(self._holding(own, value), use, *also):
            return True
        if use is Verdict.NOT and value in (YES, NO):
            value, use = YES if value == NO else NO, Verdict.IS
        if value in (f"{self.utterance.context.now:%Y-%m-%d}", f"{self.utterance.context.now:%H:%M}"):
            return use is Verdict.IS and self.choose(own[:1], Verdict.NOW)
        constant = next((each for each, held in CONSTANTS.items() if as_text(held) == as_text(value)), None)
        if constant and use is Verdict.IS and self.choose(own[:1], constant):
            self._point(own[:1])
            return True
        span = self._find(as_text(value)) or (self._spans[0] if len(self._spans) == 1 else None)
        words = Verdict.WORDS if use is Verdict.IS else Verdict.NOT_WORDS
        if not span or own[0] in self.pointers or not self.choose(own[:1], words, *also):
            return False
        self.pointers[own[0]] = span
        return True

    def _between(self, own: Sequence[int], between: Between, *also: Decision) -> Iterator[bool]:
        slot = self.probes[own[0]].slot
        assert slot
        periods = [(each, mark) for each in own if isinstance(mark := self.probes[each].mark, Period)]
        if between.low is not None and between.high is not None:
            self.choose([i for i, m in periods if period_of(self.utterance, slot, m) == between], Verdict.IS)
            if any(self.chosen[index] for index, _ in periods):
                return
        if (between.low or 0, between.high) == (0, 0):
            yield self._value(own, 0.0, Verdict.IS, *also)
            return
        ends = (
            (between.low, Verdict.FROM, Verdict.ABOVE, 1),
            (between.high, Verdict.UP_TO, Verdict.BELOW, -1),
        )
        for bound, included, excluded, sign in ends:
            if bound is None or self.choose(self._holding(own, bound), included, *also):
                continue
            if bound == f"{self.utterance.context.now:%H:%M}" and self.choose(own[:1], Verdict.NOW):
                continue
            numbers = [(i, v) for i in own[1:] for v in self.probes[i].values if not isinstance(v, str)]
            strict = [i for i, v in numbers if bound in (v + sign, beyond(self.utterance, slot, v, sign))]
            named = [index for index, mark in periods if mark.is_named]  # sources differ on when evening is
            yield self.choose(strict, excluded, *also) or self.choose(named, Verdict.IS)

    def _open_at(self, own: Sequence[int], date: str, time: str | None, *also: Decision) -> bool:
        now = self.utterance.context.now
        is_dated = self.choose(self._holding(own, date), Verdict.IS, *also) or date == now.date().isoformat()
        periods = [each for each in own if isinstance(self.probes[each].mark, Period)]
        if time is None or self.choose(self._holding(own, time) or periods, Verdict.IS, *also):
            return is_dated
        return time == f"{now:%H:%M}" and self.choose(own[:1], Verdict.NOW, *also)

    def _refer(self, own: Sequence[int], source: str | None) -> bool:
        self.choose(self._holding(own, source), Verdict.SOURCE)
        return self.choose(own[:1], Verdict.REFER)

    def _shift(self, own: Sequence[int], amount: int) -> bool:
        if self.choose(self._holding(own, abs(amount)), Verdict.PLUS if amount > 0 else Verdict.MINUS):
            return True
        return abs(amount) == 1 and self.choose(
            own[:1], Verdict.ONE_MORE if amount > 0 else Verdict.ONE_FEWER
        )

    def _which(self, which: c.Which, picks: Decision) -> bool:
        own = self.about("booking")
        found = [self.choose(self.about("domain", which.domain), picks)] if which.domain else []
        for value in (which.name, which.date, which.time, which.reference, which.position):
            if value is None or self.choose(self._holding(own, value), picks):
                continue
            days = [
                each for each in own if isinstance(self.probes[each].mark, Day) and self._is_spanned(each)
            ]
            span = self._find(which.name) if which.name and value == which.name else None
            if span:
                self.pointers[own[0]] = span
            found.append(self.choose(own[:1] if span else days if value == which.date else (), picks))
        return all(found)

    def _close_unknown(self) -> None:
        """Only the written corpus labels these, and other sources have them under another name."""
        commands = self._example.commands
        kinds = {each if isinstance(each, Signal) else type(each) for each in commands}
        unknown = [each for kind in kinds for each in _MAY_HIDE.get(kind, ())]
        self.close(range(len(self.probes)), *unknown, *(_ONLY_WRITTEN if self._example.unlabelled else ()))
        if (
            self._example.context.pending
            and Signal.YES in kinds
            and not all(isinstance(e, Signal) for e in kinds)
        ):
            (whole,) = self.about("message")  # these sources call "yes, but at 8" a yes
            self.open[whole] &= ~bits([Signal.YES, Signal.NO])
        answers = kinds & {Signal.YES, Signal.NO, Signal.DECLINE, Signal.NEVER_MIND}
        things = len(raised_domains(self._example)) + len(kinds & ORDERS.keys()) + bool(answers)
        if things <= 1 and len(commands) <= _MOST_IN_ONE_REQUEST and not kinds >= {c.Unheld, c.Book}:
            self.tagged.add(Tag.START)

    def _close_unlabelled(self) -> None:
        unlabelled = self._example.unlabelled
        if not unlabelled:
            return
        kinds = [each for each in unlabelled if isinstance(each, type)]
        closed = bits([*(each for each in unlabelled if isinstance(each, Signal)), *_of_kinds(kinds)])
        for index, probe in enumerate(self.probes):
            own, slot = closed, probe.slot
            if slot and _BY_PART[slot.sort] in unlabelled:
                own |= probe.decisions if slot.sort is SlotSort.NEAR else bits(_STATED)
            self.open[index] &= ~own | self.chosen[index]
            if slot and (probe.domain, slot.field.key) in unlabelled:
                self.open[index] &= ~_VALUES
                self.chosen[index] &= ~_VALUES
        for domain in raised_domains(self._example):
            commands = (each for each in self._example.commands if getattr(each, "domain", None) == domain)
            if all(_pair(each) in unlabelled for each in commands):
                for index in self.about("domain", domain):
                    self.open[index] &= ~bits([Verdict.RAISED, Verdict.SEEK])
                    self.chosen[index] &= ~bit(Verdict.RAISED)

    def _point(self, indexes: Sequence[int]) -> None:
        """To the words that the command rests on, if the example has them."""
        self.pointers |= {index: self._spans[0] for index in indexes if len(self._spans) == 1}

    def _holding(self, indexes: Sequence[int], value: Value | None) -> list[int]:
        """The probes that would give the value: those on the example's own words, if it has them."""
        if value is None:
            return []
        wanted = as_text(value).lower()
        found = [
            each for each in indexes if any(as_text(v).lower() == wanted for v in self.probes[each].values)
        ]
        found = [each for each in found if not isinstance(self.probes[each].mark, Period)]
        found = [each for each in found if self._is_spanned(each)] or found
        for index in found:
            if isinstance(mark := self.probes[index].mark, Time) and len(mark.readings) > 1:
                self.choose([index], AM_PM[mark.readings.index(wanted)])
                self.open[index] |= self.probes[index].decisions & bits(AM_PM)
        # Of "Curry Garden" and its "Garden", the longer.
        spans = [(m.start, m.end) for each in found if isinstance(m := self.probes[each].mark, Term | Time)]
        return [each for each in found if not _is_within(self.probes[each], spans)]

    def _naming(self, domain: str, row: str) -> list[int]:
        def names(probe: Probe) -> bool:
            is_named = isinstance(probe.mark, Term) and any(each.row == row for each in probe.mark.meanings)
            return probe.domain == domain and (is_named or probe.values == (row,))

        return self.where(names)

    def _is_spanned(self, index: int) -> bool:
        mark = self.probes[index].mark
        return mark is not None and any(overlap((mark.start, mark.end), span) for span in self._spans)

    def _find(self, words: str) -> Span | None:
        text, words = self.utterance.text.lower(), words.lower().rstrip(" .?!")
        given = next((span for span in self._spans if text[span[0] : span[1]].rstrip(" .?!") == words), None)
        start = given[0] if given else text.find(words)
        return (start, start + len(words)) if start >= 0 and words else None


def _is_within(probe: Probe, spans: Sequence[Span]) -> bool:
    mark = probe.mark
    return mark is not None and any(
        a <= mark.start and mark.end <= b and b - a > mark.end - mark.start for a, b in spans
    )


def _of_kinds(kinds: Sequence[type]) -> Iterator[Decision]:
    for kind in kinds:
        yield from Signal if kind is Signal else _BY_KIND.get(kind, ())


def _pair(command: c.Command) -> tuple[str, str] | None:
    match command:
        case c.Constrain(domain, key) | c.Give(domain, key) | c.Refer(domain, key):
            return domain, key
    return None
