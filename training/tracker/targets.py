"""The decisions that would give an example's commands."""

from collections.abc import Callable, Iterator, Sequence

from service.dialogue import commands as c
from service.dialogue.commands import Browsing, Signal
from service.schema import NO, YES, Anything, Between, Constraint, Kind, NoneOf, OneOf, OpenAt, Value
from service.understanding.decisions import (
    HALVES,
    ORDERS,
    SORTS,
    UNMARKED,
    USES,
    Decision,
    Verdict,
    bit,
    bits,
)
from service.understanding.features import PROBE
from service.understanding.findings import TAGS
from service.understanding.marks import Day, Period, Term, Time
from service.understanding.probes import Probe
from service.understanding.scene import Scene, Span, overlap
from service.understanding.slots import Part
from service.understanding.values import CONSTANTS, as_text, beyond, period_of
from training.tracker.example import Example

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
    c.Unheld: TAGS,
    c.Ambiguous: (Verdict.EITHER,),
    c.Shift: _SHIFTS,
    c.Book: (Verdict.BOOK, Verdict.INSTEAD, Verdict.RETURN),
    **dict(ORDERS.items()),
}
_BY_PART: dict[Part, type] = {Part.FIELD: c.Constrain, Part.DETAIL: c.Give, Part.NEAR: c.Near}


def raised_domains(example: Example) -> list[str]:
    own = (each for each in example.commands if isinstance(each, c.DomainCommand | c.Unheld | c.Ambiguous))
    return list(dict.fromkeys(each.domain for each in own if each.domain))


class Targets:
    """For each probe, the decisions to take, and those that the example says anything about."""

    def __init__(self, scene: Scene, probes: Sequence[Probe], example: Example) -> None:
        self._scene, self._probes, self._example = scene, probes, example
        self.chosen = [0] * len(probes)
        self.open = [probe.decisions & ~bits(HALVES) for probe in probes]
        self.pointers: dict[int, Span] = {}
        self.tags: list[tuple[Decision, Span]] = []
        self.missed: list[c.Command] = []  # that no decision can give
        self._spans: Sequence[Span] = ()
        for domain in raised_domains(example):
            self._choose(self._about("domain", domain), Verdict.RAISED)
        for index, command in enumerate(example.commands):
            self._spans = example.spans.get(index, ())
            if not self._label(command):
                self.missed.append(command)
        self._close_unlabelled()

    def _label(self, command: c.Command) -> bool:
        match command:
            case Signal():
                return self._choose(self._about("message"), command)
            case c.Seek(domain):
                return self._choose(self._about("domain", domain), Verdict.SEEK)
            case c.Browse(domain, how):
                return self._choose(self._about("domain", domain), how)
            case c.Book(domain, is_instead, is_return):
                extras = [Verdict.INSTEAD] * is_instead + [Verdict.RETURN] * is_return
                return self._choose(self._about("domain", domain), Verdict.BOOK, *extras)
            case c.Constrain(domain, key, constraint):
                return self._constrain(self._slot(domain, key, Part.FIELD), constraint)
            case c.Give(domain, key, value):
                return self._constrain(self._slot(domain, key, Part.DETAIL), OneOf((value,)))
            case c.Ask(domain, None):
                return self._choose(self._about("domain", domain), Verdict.DESCRIBE)
            case c.Ask(domain, str(key), whether):
                own = self._slot(domain, key, Part.FIELD)
                if whether and whether not in (OneOf((YES,)), OneOf((NO,))):
                    self._constrain(own, whether, Verdict.WHETHER)
                else:
                    self._point(own[:1])
                return self._choose(own[:1], Verdict.ASK)
            case c.Sort(domain, key, is_descending, is_relative):
                return self._choose(
                    self._slot(domain, key, Part.FIELD)[:1], SORTS[2 * is_descending + is_relative]
                )
            case c.Refer(domain, key, source):
                return self._refer(self._slot(domain, key), source)
            case c.Shift(domain, key, amount):
                return self._shift(self._slot(domain, key), amount)
            case c.Near(domain, row, source, is_question):
                own = self._slot(domain, "", Part.NEAR)
                self._choose(own[:is_question], Verdict.ASK)
                return self._choose(self._holding(own, row), Verdict.IS) if row else self._refer(own, source)
            case c.Pick(domain, row):
                return self._choose(self._holding(self._about("row", domain), row), Verdict.PICKED)
            case c.Compare(domain, rows):
                self._choose(self._about("domain", domain), Verdict.COMPARE)
                return all([self._choose(self._naming(domain, row), Verdict.COMPARED) for row in rows])  # noqa: C419
            case c.WrongWeekday(domain, date):
                dated = self._where(
                    lambda p: p.domain == domain and isinstance(p.mark, Day) and date in p.values
                )
                return self._choose([each for each in dated if self._kind(each) is Kind.DATE], Verdict.IS)
            case c.Ambiguous(str(domain), str(key), options):
                return self._choose(self._holding(self._slot(domain, key), options[0]), Verdict.IS)
            case c.Ambiguous(options=options):
                return self._choose(
                    [i for each in options for i in self._about("domain", each)], Verdict.EITHER
                )
            case c.Unheld(words=words, is_question=is_question):
                span = self._find(words) or (0, len(self._scene.text))
                self.tags.append((TAGS[is_question], span))
                return self._choose(self._about("rest"), TAGS[is_question])
            case c.Change(which) | c.Cancel(which) | c.Show(which):
                order, picks = ORDERS[type(command)]
                self._choose(self._about("message"), order, *[Verdict.ALL] * which.is_all)
                return self._which(which, picks)
        return False

    def _constrain(self, own: Sequence[int], constraint: Constraint, *also: Decision) -> bool:
        """`own` are the probes of one slot, its own first."""
        if not own:
            return False
        match constraint:
            case Anything():
                found = [self._choose(own[:1], Verdict.ANY)]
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
        if self._choose(self._holding(own, value), use, *also):
            return True
        if use is Verdict.NOT and value in (YES, NO):
            value, use = YES if value == NO else NO, Verdict.IS
        if value in (f"{self._scene.context.now:%Y-%m-%d}", f"{self._scene.context.now:%H:%M}"):
            return use is Verdict.IS and self._choose(own[:1], Verdict.NOW)
        constant = next((each for each, held in CONSTANTS.items() if as_text(held) == as_text(value)), None)
        if constant and use is Verdict.IS and self._choose(own[:1], constant):
            self._point(own[:1])
            return True
        span = self._find(as_text(value)) or (self._spans[0] if len(self._spans) == 1 else None)
        words = Verdict.WORDS if use is Verdict.IS else Verdict.NOT_WORDS
        if not span or own[0] in self.pointers or not self._choose(own[:1], words, *also):
            return False
        self.pointers[own[0]] = span
        return True

    def _between(self, own: Sequence[int], between: Between, *also: Decision) -> Iterator[bool]:
        slot = self._probes[own[0]].slot
        assert slot
        periods = [(each, mark) for each in own if isinstance(mark := self._probes[each].mark, Period)]
        if between.low is not None and between.high is not None:
            self._choose([i for i, m in periods if period_of(self._scene, slot, m) == between], Verdict.IS)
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
            if bound is None or self._choose(self._holding(own, bound), included, *also):
                continue
            if bound == f"{self._scene.context.now:%H:%M}" and self._choose(own[:1], Verdict.NOW):
                continue
            numbers = [(i, v) for i in own[1:] for v in self._probes[i].values if not isinstance(v, str)]
            strict = [i for i, v in numbers if bound in (v + sign, beyond(self._scene, slot, v, sign))]
            named = [index for index, mark in periods if mark.is_named]  # sources differ on when evening is
            yield self._choose(strict, excluded, *also) or self._choose(named, Verdict.IS)

    def _open_at(self, own: Sequence[int], date: str, time: str | None, *also: Decision) -> bool:
        now = self._scene.context.now
        is_dated = self._choose(self._holding(own, date), Verdict.IS, *also) or date == now.date().isoformat()
        periods = [each for each in own if isinstance(self._probes[each].mark, Period)]
        if time is None or self._choose(self._holding(own, time) or periods, Verdict.IS, *also):
            return is_dated
        return time == f"{now:%H:%M}" and self._choose(own[:1], Verdict.NOW, *also)

    def _refer(self, own: Sequence[int], source: str | None) -> bool:
        self._choose(self._holding(own, source), Verdict.SOURCE)
        return self._choose(own[:1], Verdict.REFER)

    def _shift(self, own: Sequence[int], amount: int) -> bool:
        if self._choose(self._holding(own, abs(amount)), Verdict.PLUS if amount > 0 else Verdict.MINUS):
            return True
        return abs(amount) == 1 and self._choose(
            own[:1], Verdict.ONE_MORE if amount > 0 else Verdict.ONE_FEWER
        )

    def _which(self, which: c.Which, picks: Decision) -> bool:
        own = self._about("booking")
        found = [self._choose(self._about("domain", which.domain), picks)] if which.domain else []
        for value in (which.name, which.date, which.time, which.reference, which.position):
            if value is None or self._choose(self._holding(own, value), picks):
                continue
            days = [
                each for each in own if isinstance(self._probes[each].mark, Day) and self._is_spanned(each)
            ]
            span = self._find(which.name) if which.name and value == which.name else None
            if span:
                self.pointers[own[0]] = span
            found.append(self._choose(own[:1] if span else days if value == which.date else (), picks))
        return all(found)

    def _close_unlabelled(self) -> None:
        unlabelled = self._example.unlabelled
        if not unlabelled:
            return
        kinds = [each for each in unlabelled if isinstance(each, type)]
        closed = bits([*(each for each in unlabelled if isinstance(each, Signal)), *_of_kinds(kinds)])
        for index, probe in enumerate(self._probes):
            own, slot = closed, probe.slot
            if slot and _BY_PART[slot.part] in unlabelled:
                own |= probe.decisions if slot.part is Part.NEAR else bits(_STATED)
            self.open[index] &= ~own | self.chosen[index]
            if slot and (probe.domain, slot.field.key) in unlabelled:
                self.open[index] &= ~_VALUES
                self.chosen[index] &= ~_VALUES
        for domain in raised_domains(self._example):
            commands = (each for each in self._example.commands if getattr(each, "domain", None) == domain)
            if all(_pair(each) in unlabelled for each in commands):
                for index in self._about("domain", domain):
                    self.open[index] &= ~bits([Verdict.RAISED, Verdict.SEEK])
                    self.chosen[index] &= ~bit(Verdict.RAISED)

    def _choose(self, indexes: Sequence[int], *decisions: Decision) -> bool:
        """Whether any of the probes can take the first of the decisions."""
        able = [index for index in indexes if self._probes[index].decisions & bit(decisions[0])]
        for index in able:
            self.chosen[index] |= bits(decisions) & self._probes[index].decisions
        return bool(able)

    def _point(self, indexes: Sequence[int]) -> None:
        """To the words that the command rests on, if the example has them."""
        self.pointers |= {index: self._spans[0] for index in indexes if len(self._spans) == 1}

    def _where(self, test: Callable[[Probe], object]) -> list[int]:
        return [index for index, probe in enumerate(self._probes) if test(probe)]

    def _about(self, sort: str, domain: str | None = None) -> list[int]:
        flag = PROBE(f"about:{sort}")
        return [index for index, p in enumerate(self._probes) if p.flags & flag and p.domain == domain]

    def _slot(self, domain: str, key: str, part: Part | None = None) -> list[int]:
        """With no part, a detail's if the domain has one such."""
        part = part or (Part.DETAIL if key in self._scene.town.schema[domain].details else Part.FIELD)
        return self._where(
            lambda p: p.domain == domain and p.slot and (p.slot.field.key, p.slot.part) == (key, part)
        )

    def _kind(self, index: int) -> Kind | None:
        slot = self._probes[index].slot
        return slot.field.kind if slot else None

    def _holding(self, indexes: Sequence[int], value: Value | None) -> list[int]:
        """The probes that would give the value: those on the example's own words, if it has them."""
        if value is None:
            return []
        wanted = as_text(value).lower()
        found = [
            each for each in indexes if any(as_text(v).lower() == wanted for v in self._probes[each].values)
        ]
        found = [each for each in found if not isinstance(self._probes[each].mark, Period)]
        found = [each for each in found if self._is_spanned(each)] or found
        for index in found:
            if isinstance(mark := self._probes[index].mark, Time) and len(mark.readings) > 1:
                self._choose([index], HALVES[mark.readings.index(wanted)])
                self.open[index] |= self._probes[index].decisions & bits(HALVES)
        # Of "Curry Garden" and its "Garden", the longer.
        spans = [(m.start, m.end) for each in found if isinstance(m := self._probes[each].mark, Term | Time)]
        return [each for each in found if not _is_within(self._probes[each], spans)]

    def _naming(self, domain: str, row: str) -> list[int]:
        def names(probe: Probe) -> bool:
            is_named = isinstance(probe.mark, Term) and any(each.row == row for each in probe.mark.meanings)
            return probe.domain == domain and (is_named or probe.values == (row,))

        return self._where(names)

    def _is_spanned(self, index: int) -> bool:
        mark = self._probes[index].mark
        return mark is not None and any(overlap((mark.start, mark.end), span) for span in self._spans)

    def _find(self, words: str) -> Span | None:
        text, words = self._scene.text.lower(), words.lower().rstrip(" .?!")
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
