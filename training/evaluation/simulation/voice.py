"""The simulated user's voice: messages put together from written phrasings, for any schema."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from random import Random
from typing import TypeVar

from service.database import Town
from service.dialogue.commands import (
    Ask,
    Book,
    Browse,
    Cancel,
    Change,
    Command,
    Constrain,
    Give,
    Pick,
    Seek,
    Shift,
    Show,
    Signal,
    Sort,
    Unheld,
    Which,
)
from service.schema import Anything, Domain, Kind, OneOf, Role, Shape
from training.evaluation.simulation.clauses import Clauses
from training.evaluation.simulation.intention import Intention, Utterance
from training.evaluation.simulation.phrasings import Phrasings, number_blanks

Kept = TypeVar("Kept")

_ARTICLE = re.compile(r"\b([Aa]) (?=(?!eu|uni|one|and )[aeiou]|8\b)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Voice:
    town: Town
    today: date
    phrasings: Phrasings

    def say(self, intention: Intention, rng: Random) -> Utterance:
        clauses = Clauses(self.town, self.today, self.phrasings, rng)
        commands = _chosen(intention, clauses)
        sentences = _Message(intention, commands, clauses).sentences()
        text = _ARTICLE.sub(r"\1n ", " ".join(map(_capitalised, sentences))).replace("..", ".")
        if clauses.chance(0.25):  # as on a phone
            text = text.lower().rstrip(".?!")
        return Utterance(text, tuple(commands))


def _capitalised(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]


def _led_by(opening: str, sentence: str) -> str:
    is_new = opening[-1] in ".!" or sentence.startswith(("I ", "I'"))
    return f"{opening} {_capitalised(sentence) if is_new else sentence[0].lower() + sentence[1:]}"


def _chosen(intention: Intention, clauses: Clauses) -> list[Command]:
    """Most of what is needed, at times the booking too, and now and then a remark."""
    needed = [each for each in intention.needed if not clauses.chance(0.1)] or intention.needed[:1]
    commands = [*intention.framing, *needed]
    book, gives = Book(intention.domain.key), [each for each in intention.optional if isinstance(each, Give)]
    is_wishing = bool(intention.first) and set(intention.first) <= set(commands)
    if book in intention.optional and is_wishing and clauses.chance(0.25):
        commands.append(book)
    if book in commands or any(isinstance(each, Give) for each in needed):
        share = 0.3 if book not in commands else 1 if clauses.chance(0.4) else 0.5
        commands += [each for each in gives if each not in commands and clauses.chance(share)]
    if Signal.NO in intention.optional and clauses.chance(0.3):
        commands.insert(0, Signal.NO)
    if not all(isinstance(each, Signal) for each in commands) and clauses.chance(0.12):
        commands.append(Signal.REMARK)
    return commands


@dataclass(frozen=True, slots=True)
class _Message:
    intention: Intention
    commands: Sequence[Command]
    clauses: Clauses

    @property
    def domain(self) -> Domain:
        return self.intention.domain

    def of(self, kind: type[Kept]) -> list[Kept]:
        return [each for each in self.commands if isinstance(each, kind)]

    def sentences(self) -> list[str]:
        pick, signals = self.clauses.pick, self.of(Signal)
        if len(self.commands) == 1 and signals:
            return [pick(f"signal.{signals[0]}", booked=self.domain.booked)]
        sentences = [*self._searching(), *self._asking(), *self._booking(), *self._revising()]
        sentences += [pick("signal.bye")] if Signal.BYE in signals else []
        if answer := next((each for each in signals if each in (Signal.YES, Signal.NO)), None):
            kind = "correcting" if self.intention.is_correction else "going_on"
            sentences[0] = _led_by(pick(f"answer.{answer}.{kind}"), sentences[0])
        elif self.intention.is_correction and self.clauses.chance(0.4):
            sentences[0] = _led_by(pick("answer.again"), sentences[0])
        elif self.of(Seek) and self.clauses.chance(0.2):
            sentences.insert(0, pick("signal.greet"))
        if Signal.REMARK in signals:
            position = 0 if not answer and self.clauses.chance(0.5) else len(sentences)
            sentences.insert(position, pick("signal.passing_remark"))
        return sentences

    def _searching(self) -> Iterator[str]:
        clauses, domain = self.clauses, self.domain
        wishes = [each for each in self.of(Constrain) if each.domain == domain.key]
        unheld = [each.words for each in self.of(Unheld) if not each.is_question]
        is_named = any(
            domain.fields[each.field] is domain.name and isinstance(each.constraint, OneOf) for each in wishes
        )
        if self.of(Seek) and domain.shape is not Shape.SERVICE and not is_named:
            parts: dict[str, list[str]] = {"noun": [], "before": [], "after": []}
            for each in list(wishes):
                forms = ["noun", "after", "before"] if clauses.chance(0.4) else ["noun", "before", "after"]
                worded = [(form, self._wish(each, form)) for form in forms]
                form, text = next(((form, text) for form, text in worded if text), ("", None))
                if text and not clauses.chance(0.15):
                    parts[form].append(text)
                    wishes.remove(each)
            parts["after"] += [unheld.pop()] if unheld and clauses.chance(0.6) else []
            yield self._opening(parts)
        for each in wishes:
            is_opening = is_named and bool(self.of(Seek)) and not isinstance(each.constraint, Anything)
            yield (self._wish(each, "opening") if is_opening else None) or self._wish(each, "alone") or ""
        yield from (clauses.pick("wish.unheld", a=words) for words in unheld)
        for sort in self.of(Sort):
            role, end = domain.fields[sort.field].role, "highest" if sort.is_descending else "lowest"
            yield clauses.pick(f"sort.{role}.{end}", noun=domain.noun)
        yield from (clauses.pick(f"browse.{each.how}", noun=domain.noun) for each in self.of(Browse))
        for row in filter(None, (clauses.town.row(each.row) for each in self.of(Pick))):
            field = domain.field_for(Role.DEPARTS) or domain.name
            assert field
            yield clauses.pick(f"pick.{domain.shape}", a=clauses.value(field, row.facts[field.key][0]))

    def _wish(self, command: Constrain, form: str) -> str | None:
        return self.clauses.wish(self.domain, self.domain.fields[command.field], command.constraint, form)

    def _opening(self, parts: dict[str, list[str]]) -> str:
        clauses, noun = self.clauses, self.domain.noun
        paraphrases = f"domain.{noun}"
        if (
            not parts["noun"]
            and not parts["before"]
            and clauses.phrasings.options(paraphrases)
            and clauses.chance(0.4)
        ):
            thing = clauses.pick(paraphrases)
        else:
            thing = " ".join(["a", *parts["before"], *(parts["noun"] or [noun])])
        after = sorted(parts["after"], key=lambda text: text.startswith(("that", "where", "but", "which")))
        return clauses.pick(f"seek.{self.domain.shape}", thing=" ".join([thing, *after]))

    def _asking(self) -> Iterator[str]:
        clauses, schema = self.clauses, self.clauses.town.schema
        asks = [(schema[each.domain], each.field or "") for each in self.of(Ask)]
        fields = [domain.fields[key] for domain, key in asks]
        elsewhere = [each for each in self.of(Constrain) if each.domain != self.domain.key]
        if elsewhere and isinstance(wish := elsewhere[0].constraint, OneOf):
            name = clauses.value(schema[elsewhere[0].domain].fields[elsewhere[0].field], wish.values[0])
            yield clauses.pick("ask.elsewhere", name=name, label=fields[0].label)
        elif len(fields) == 2 and all(each.kind is not Kind.FLAG for each in fields) and clauses.chance(0.5):
            yield clauses.pick("ask.two", a=fields[0].label, b=fields[1].label)
        else:
            for field in fields:
                keys = ["ask.flag" if field.kind is Kind.FLAG else "ask.value"]
                yield clauses.pick(*keys, *[f"{clauses.phrasings.about(field)}.ask"] * 2, label=field.label)
        yield from (each.words for each in self.of(Unheld) if each.is_question)

    def _details(self, form: str) -> list[str]:
        gives = {each.detail: each.value for each in self.of(Give)}
        return [
            self.clauses.detail(field, gives[key], form, gives, self.intention.echoes.get(key))
            for key, field in self.domain.details.items()
            if key in gives
        ]

    def _booking(self) -> Iterator[str]:
        pick, gives = self.clauses.pick, self.of(Give)
        within = "".join(f" {text}" for text in self._details("within"))
        if self.of(Book):
            is_ride = self.domain.shape is Shape.SERVICE
            booked = self.domain.booked if self.domain.booked != "booking" else "place"
            yield pick("book.ride" if is_ride else "book.row", booked=booked, details=within)
        elif gives and not self.of(Change):
            is_short = len(gives) == 1 and not self.intention.is_correction and self.clauses.chance(0.6)
            yield self._details("alone")[0] if is_short else pick("book.details", details=within.strip())

    def _revising(self) -> Iterator[str]:
        pick = self.clauses.pick
        for cancel in self.of(Cancel):
            yield pick("cancel.order", which=self._which(cancel.which))
        for change in self.of(Change):
            which = self._which(change.which)
            for shift in self.of(Shift):
                role, way = self.domain.details[shift.key].role, "up" if shift.amount > 0 else "down"
                yield pick(
                    f"shift.{role}.{way}.{abs(shift.amount)}", which=which, **number_blanks(abs(shift.amount))
                )
            if self.of(Give):
                yield pick("change.order", which=which, details=" ".join(self._details("within")))
            elif not self.of(Shift):
                yield pick("change.bare", which=which)
        yield from (pick("signal.show", booked=self.domain.booked) for _ in self.of(Show))

    def _which(self, which: Which) -> str:
        clauses, domain = self.clauses, self.domain
        if which.name and domain.name:
            return clauses.pick("which.name", a=clauses.value(domain.name, which.name), booked=domain.booked)
        if which.date:
            return clauses.pick("which.date", a=clauses.date(which.date))
        case = "reference" if which.reference else "domain" if which.domain else "it"
        return clauses.pick(f"which.{case}", a=which.reference, noun=domain.noun, booked=domain.booked)
