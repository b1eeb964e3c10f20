"""The decisions that a written request's labels stand for."""

from collections.abc import Sequence
from typing import NamedTuple

from service.dialogue.acts import Move
from service.dialogue.commands import Browsing, Signal
from service.schema import Kind, Role
from service.understanding.clauses import Tag
from service.understanding.decisions import AM_PM, PICKS_BOOKING, Decision, Verdict, bits
from service.understanding.features import PROBE
from service.understanding.marks import Day, Number, Party, Period, Position, Reference, Term, Time
from service.understanding.marks.stations import is_home_station
from service.understanding.probes import Probe, as_text
from service.understanding.slots import SlotSort
from service.understanding.utterance import Span, Utterance, overlap
from service.understanding.values import SPELT_OUT
from training.tracker.grammar.towns import Setting
from training.tracker.targets import Targets
from training.tracker.written.needs import detail_key
from training.tracker.written.notation import Label, NotationError
from training.tracker.written.scenes import field_keys

OF_REQUEST: dict[str, Decision] = {
    **{each.replace("_", "-"): each for each in Signal},
    **{"change": Verdict.CHANGE, "cancel": Verdict.CANCEL, "show": Verdict.SHOW, "all": Verdict.ALL},
    **{"total": Verdict.TOTAL, "no-note": Verdict.NO_NOTE, "or": Verdict.ALTERNATIVE},
}
OF_DOMAIN: dict[str, Decision] = {
    **{each.value: each for each in Browsing},
    **{each.value: each for each in (Verdict.BOOK, Verdict.INSTEAD, Verdict.RETURN, Verdict.AGAIN)},
    **{each.value: each for each in (Verdict.DESCRIBE, Verdict.COMPARE, Verdict.OTHER)},
    **{"times": Verdict.FREE_TIMES, "earliest": Verdict.FIRST_FREE_TIME, "latest": Verdict.LAST_FREE_TIME},
}
PICKS = dict(zip(("change", "cancel", "show"), PICKS_BOOKING, strict=True))
_OF_SLOT = {
    **{each.value: each for each in (Verdict.LOWEST, Verdict.LOWER, Verdict.HIGHEST, Verdict.HIGHER)},
    **{"ask": Verdict.ASK, "any": Verdict.ANY, "wrong": Verdict.RETRACT},
}
_USES = {
    **{"not": Verdict.NOT, "min": Verdict.FROM, "max": Verdict.UP_TO, "over": Verdict.ABOVE},
    **{"under": Verdict.BELOW, "than": Verdict.COMPARED, "compare": Verdict.COMPARED},
    **{"plus": Verdict.PLUS, "minus": Verdict.MINUS},
}
_INCLUSIVE = {Verdict.ABOVE: Verdict.FROM, Verdict.BELOW: Verdict.UP_TO}
_CONSTANTS = {"0": Verdict.FREE, "1": Verdict.ONE, "2": Verdict.TWO, "now": Verdict.NOW}
_STEPS = {
    ("plus", "1"): Verdict.ONE_MORE,
    ("minus", "1"): Verdict.ONE_FEWER,
    ("plus", "7"): Verdict.WEEK_LATER,
}
_WHICH_MARKS = {
    "date": Day,
    "time": Time | Period,
    "leave": Time,
    "position": Position,
    "reference": Reference,
}
_IDLE_VERBS = {"aside": Tag.ASIDE, "skip": Tag.SKIPPED, "note": Tag.NOTE}
_COURTESIES = (Signal.GREET, Signal.THANK, Signal.REMARK)


class Placed(NamedTuple):
    """A request as it has come to lie in a text."""

    span: Span
    domain: str | None  # its key in the town
    is_domain_named: bool
    acts: frozenset[str]
    labels: Sequence[tuple[Label, Span]]

    @property
    def is_raised(self) -> bool | None:
        """Whether it is about its domain. None if the labels do not settle that."""
        verbs = {label.verb for label, _ in self.labels}
        if not self.domain:
            return False
        if self.acts & OF_DOMAIN.keys() or verbs - {*_IDLE_VERBS, "which", "wish", "question"}:
            return True
        if self.is_domain_named and not (self.acts & PICKS.keys() or "note" in verbs):
            return True if "total" in self.acts or not self.acts - {"greet", "thank", "no", "or"} else None
        return None if verbs & {"wish", "question", "note"} or self.acts & {"total", "change"} else False


class WrittenTargets(Targets):
    def __init__(
        self,
        utterance: Utterance,
        probes: Sequence[Probe],
        request: Placed,
        setting: Setting,
        keys: dict[str, str],
    ) -> None:
        super().__init__(utterance, probes)
        self._request, self._setting, self._keys = request, setting, keys
        self._domain = request.domain or ""
        self.unparsed: list[tuple[Label, Span]] = []  # values for which the parsers have no mark
        if unknown := request.acts - OF_REQUEST.keys() - OF_DOMAIN.keys():
            raise NotationError(f"{{{min(unknown)}}} is no act and no domain")
        if not request.domain and (
            request.acts & OF_DOMAIN.keys() or any(_is_of_slot(e) for e, _ in request.labels)
        ):
            raise NotationError("the request needs a domain in its braces")
        self._acts()
        for label, span in request.labels:
            if not label.key.startswith("+"):
                self._label(label, span)
        self._guests([(int(label.key), span) for label, span in request.labels if label.key.startswith("+")])
        self._close_unsaid()

    def _acts(self) -> None:
        request, own, whole = self._request, self.about("domain", self._domain), self.about("message")
        acts = request.acts - ({"times"} if request.acts & {"earliest", "latest"} else set())
        browsing = [each for each in ("more", "count", "list", "recommend") if each in acts]
        for act in acts - set(browsing[1:]) - ({"yes"} if "unsure" in acts else set()):
            self.choose(own, OF_DOMAIN[act]) if act in OF_DOMAIN else self.choose(whole, OF_REQUEST[act])
        if request.is_raised:
            self.choose(own, Verdict.RAISED)
            is_bare = not (
                acts & {*OF_DOMAIN, "total"} or any(_is_of_slot(each) for each, _ in request.labels)
            )
            self.choose(own[:is_bare], Verdict.SEEK)
        elif request.is_raised is None:
            self.close(own, Verdict.RAISED, Verdict.SEEK)

    def _label(self, label: Label, span: Span) -> None:
        if label.verb in _IDLE_VERBS:
            self.tags.append((_IDLE_VERBS[label.verb], span))
            self.choose(self.about("message")[: label.verb == "note"], Verdict.NOTE)
        elif label.verb in ("wish", "question"):
            self.unheld(span, is_question=label.verb == "question")
        elif label.verb == "which":
            self._which(label, span)
        elif label.verb == "pick":
            self._pick(label, span)
        elif own := self._slot(label, span):
            self._of_slot(label, span, own)
            self.pointers.setdefault(own[0], span)
        elif label.key in ("people", "date") or label.verb in ("any", "wrong", "same", "end", "still"):
            self.tags.append((Tag.SKIPPED, span))  # of no use here, and no wish either
        else:
            self.unheld(span, is_question=label.verb in ("ask", "whether"))

    def _slot(self, label: Label, span: Span) -> list[int]:
        """The probes of the slot that the label is about, its own first."""
        domain = self._setting.town.schema[self._domain]
        if label.key == "near":
            return self.slot(domain.key, "", SlotSort.NEAR)
        if (detail := detail_key(label, domain.shape)) in domain.details:
            return self.slot(domain.key, detail or "", SlotSort.DETAIL)
        keys = field_keys(self._setting, domain.key, label.key)
        keys = keys or (
            field_keys(self._setting, domain.key, "hours") if label.key in ("date", "time") else []
        )
        slots = [own for key in keys if (own := self.slot(domain.key, key, SlotSort.FIELD))]
        if label.verb in _OF_SLOT or label.verb == "same":  # a price may be both a band and an amount
            for other in slots[1:]:
                self.close(other[:1], _OF_SLOT.get(label.verb, Verdict.REFER))
        elif len(slots) > 1:
            is_word = label.value and not label.value[0].isdigit()
            slots.sort(
                key=lambda own: (self.kind(own[0]) is not Kind.CHOICE) if is_word else not self._on(own, span)
            )
        return slots[0] if slots else []

    def _of_slot(self, label: Label, span: Span, own: Sequence[int]) -> None:
        slot, verb = self.probes[own[0]].slot, label.verb
        assert slot
        kind, is_detail = slot.field.kind, slot.sort is SlotSort.DETAIL
        if verb == "not" and is_detail:
            verb = "wrong"
        if slot.sort is SlotSort.NEAR and not verb and self._is_home_station(span):
            verb = "same"  # it is no row, and the decoder knows it by its mark
        if verb in _OF_SLOT or (verb == "whether" and kind in (Kind.FLAG, Kind.TEXT, Kind.PLACE, Kind.TIME)):
            if not self.choose(own[:1], _OF_SLOT.get(verb, Verdict.ASK)):
                self.unheld(span, is_question=False)
            self.pointers[own[0]] = span
        elif verb in ("same", "end"):
            self.choose(own[: verb == "end"], Verdict.HIGHEST)
            sources = [each for each in own if self.probes[each].flags & PROBE("about:source")]
            named = [
                each for each in sources if self.probes[each].values == (self._keys.get(label.source or ""),)
            ]
            self.choose(named, Verdict.SOURCE) if label.source else self.close(sources, Verdict.SOURCE)
            self.choose(own[:1], Verdict.REFER) or self.unheld(span, is_question=False)
        elif kind is Kind.FLAG:
            self.choose(own[:1], Verdict.WITHOUT if verb == "not" else Verdict.WITH)
            self.pointers[own[0]] = span
        elif kind is Kind.TEXT and not is_detail:
            self.unheld(span, is_question=False)
        else:
            self._value(label, span, own)

    def _is_home_station(self, span: Span) -> bool:
        town, text = self.utterance.town, self.utterance.text
        marks = (each for each in self.utterance.marks if overlap((each.start, each.end), span))
        return any(is_home_station(town, text, each) for each in marks)

    def _value(self, label: Label, span: Span, own: Sequence[int]) -> None:
        slot = self.probes[own[0]].slot
        assert slot
        field, use = slot.field, _USES.get(label.verb, Verdict.IS)
        if field.role is Role.PRICE or field.kind is not Kind.NUMBER:
            use = _INCLUSIVE.get(use, use)
        also = [Verdict.WHETHER] * (label.verb == "whether")
        self.choose(own[: len(also)], Verdict.ASK)
        self.choose(own[: label.verb == "all"], Verdict.ALL_OF)
        value = None if label.value == "venue" or field.kind in (Kind.DATE, Kind.PLACE) else label.value
        if marked := self._on(own, span, None if field.kind is Kind.TEXT else value, use):
            mark = self.probes[marked[0]].mark
            if field.kind is Kind.TIME and slot.sort is SlotSort.FIELD and use is Verdict.IS:
                bound = Verdict.UP_TO if field.role is Role.ARRIVES else Verdict.FROM
                use = bound if isinstance(mark, Time) else use
            self.choose(marked, use, *also) or self.choose(marked, Verdict.IS, *also)
            if isinstance(mark, Time) and len(mark.readings) > 1 and value in mark.readings:
                self.choose(marked, AM_PM[mark.readings.index(value)])
                self.open[marked[0]] |= bits(AM_PM)
        elif not self._unmarked(label, span, own, use, also):
            self.close(own, *Verdict)
            is_period = any(
                isinstance(e, Period) and overlap((e.start, e.end), span) for e in self.utterance.marks
            )
            self.unparsed += [] if is_period else [(label, span)]

    def _unmarked(
        self, label: Label, span: Span, own: Sequence[int], use: Verdict, also: list[Verdict]
    ) -> bool:
        kind, value = self.kind(own[0]), (label.value or "").lower()
        if use in (Verdict.PLUS, Verdict.MINUS):
            step = _STEPS.get((label.verb, value or "1"))
            return step is not None and self.choose(own[:1], step)
        options = [
            i for i in own if not self.probes[i].mark and [value] == [*map(_lower, self.probes[i].values)]
        ]
        if self.choose(options, use, *also):
            return True
        if kind is Kind.NUMBER and value in ("cheap", "expensive"):
            return self.choose(
                own[:1], Verdict.HIGHEST if (value == "cheap") == (use is Verdict.NOT) else Verdict.LOWEST
            )
        if value in _CONSTANTS and use is not Verdict.NOT:
            return self.choose(own[:1], _CONSTANTS[value], *also)
        is_taken = self.chosen[own[0]] & bits([Verdict.WORDS, Verdict.NOT_WORDS])
        if kind not in SPELT_OUT or is_taken or use not in (Verdict.IS, Verdict.NOT):
            return False
        self.pointers[own[0]] = span
        return self.choose(own[:1], Verdict.NOT_WORDS if use is Verdict.NOT else Verdict.WORDS, *also)

    def _on(
        self, own: Sequence[int], span: Span, value: str | None = None, use: Verdict | None = None
    ) -> list[int]:
        """The probe whose mark is most nearly these words, if any could give the value."""

        def fit(index: int) -> float:
            mark = self.probes[index].mark
            assert mark
            return (min(mark.end, span[1]) - max(mark.start, span[0])) / (
                max(mark.end, span[1]) - min(mark.start, span[0])
            )

        steps = bits([Verdict.PLUS])
        needed = steps if use in (Verdict.PLUS, Verdict.MINUS) else ~(steps | bits([Verdict.MINUS]))
        able = [each for each in own if self.probes[each].mark and self.probes[each].decisions & needed]
        fitting = [
            each
            for each in able
            if fit(each) > 0 and (not value or value.lower() in map(_lower, self.probes[each].values))
        ]
        return sorted(fitting, key=lambda each: (-fit(each), isinstance(self.probes[each].mark, Period)))[:1]

    def _which(self, label: Label, span: Span) -> None:
        picks = next((PICKS[act] for act in PICKS if act in self._request.acts), None)
        own, sort = (
            self.about("booking"),
            _WHICH_MARKS.get(label.key, Number if label.key == "people" else Term),
        )
        if picks is None:
            self.tags.append((Tag.SKIPPED, span))
        elif not label.key:
            self.choose(self.about("domain", self._domain), picks)
        elif not self.choose(
            self._on([i for i in own if isinstance(self.probes[i].mark, sort)], span), picks
        ):
            if label.key == "name" and own[0] not in self.pointers:
                self.pointers[own[0]] = span
                self.choose(own[:1], picks)
            else:
                self.close(own, picks)

    def _pick(self, label: Label, span: Span) -> None:
        rows = self.about("row", self._domain)
        times = self.where(
            lambda p: p.flags & PROBE("about:option") and p.slot and p.slot.sort is SlotSort.DETAIL
        )
        own, verdict = (times, Verdict.IS) if times else (rows, Verdict.PICKED)
        if label.key.isdecimal() or label.key == "last":
            picked = own[-1:] if label.key == "last" else own[int(label.key) - 1 : int(label.key)]
        else:
            picked = [each for each in own if self.probes[each].links[0] & self.utterance.token_set(*span)]
        if len(picked) != 1:
            self.close(self.where(lambda probe: probe.domain), *Verdict)
        self.choose(picked[:1], verdict)

    def _guests(self, parts: Sequence[tuple[int, Span]]) -> None:
        """Where the parser has counted them all rightly, its mark is taken."""
        own = self._slot(Label("", "people"), (0, 0)) if parts else []
        if not own:
            return
        self.tagged |= {Tag.ONE_GUEST, Tag.TWO_GUESTS, Tag.GUESTS}
        for count, span in parts:
            numbers = (
                each for each in self.utterance.marks if isinstance(each, Number) and each.value == count
            )
            number = next((each for each in numbers if span[0] <= each.start < span[1]), None)
            if number:
                self.tags.append((Tag.GUESTS, (number.start, number.start + 1)))
            elif count <= 2:
                self.tags.append((Tag.ONE_GUEST if count == 1 else Tag.TWO_GUESTS, (span[1] - 1, span[1])))
        total = str(sum(count for count, _ in parts))
        whole = self._on(own, (parts[0][1][0], parts[-1][1][1]), total)
        if whole and isinstance(self.probes[whole[0]].mark, Party):
            self.choose(whole, Verdict.IS)
            self.close(own[:1], Verdict.GUESTS)
        else:
            self.choose(own[:1], Verdict.GUESTS)

    def _close_unsaid(self) -> None:
        """What makes no difference here, and so is not labelled alike by all."""
        request, context = self._request, self.utterance.context
        whole, own = self.about("message"), self.about("domain", self._domain)
        verbs = {label.verb for label, _ in request.labels}
        if verbs <= {"aside", "skip"} and not request.acts and not request.is_raised:
            self.choose(whole, Signal.REMARK)
        if request.acts - set(_COURTESIES) or verbs - {"aside"}:
            self.close(whole, *_COURTESIES)
        is_answer = request.domain == context.domain and not self.utterance.request[0]
        if request.is_raised and is_answer and verbs - {"ask", "whether"}:
            self.close(whole, Signal.NO)
        if request.acts & {"no", "decline", "never-mind"} and context.filling:
            self.close(whole, Signal.NO, Signal.DECLINE)
        if "yes" in request.acts or (context.filling and request.is_raised and verbs - {"ask", "whether"}):
            self.close(own, Verdict.BOOK) if context.awaited in (None, "make") else None
        is_changing = context.awaited == "change" or any(act.move is Move.ASK_CHANGE for act in context.said)
        if is_changing and "no" not in request.acts:
            self.close(whole, Verdict.CHANGE)
        if "note" in verbs and context.bookings and not context.filling and "book" not in request.acts:
            self.close(whole, Verdict.CHANGE)
        if "note" in verbs:
            self.close(self.about("rest"), Verdict.WISH)
        if "which" not in verbs:
            self.close(own, *PICKS_BOOKING)


def _is_of_slot(label: Label) -> bool:
    return label.verb not in (*_IDLE_VERBS, "which", "wish", "question")


def _lower(value: str | float) -> str:
    return as_text(value).lower()
