"""The simulated user's voice: messages put together from written phrasings, for any schema."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
    Show,
    Signal,
    Sort,
    Unheld,
    Which,
)
from service.schema import Anything, Domain, Kind, OneOf, Role, Shape
from training.evaluation.simulation.intention import Intention, Spoken
from training.evaluation.simulation.phraser import Phraser
from training.evaluation.simulation.phrasings import Phrasings

Kept = TypeVar("Kept")

_ARTICLE = re.compile(r"\b([Aa]) (?=(?!eu|uni|one|and )[aeiou]|8\b)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Voice:
    town: Town
    phrasings: Phrasings

    def say(self, intention: Intention, rng: Random) -> Spoken:
        phraser = Phraser(self.town, self.phrasings, rng)
        commands = _chosen(intention, phraser)
        sentences = _Message(intention, commands, phraser).sentences()
        text = _ARTICLE.sub(r"\1n ", " ".join(map(_capitalised, sentences))).replace("..", ".")
        if phraser.chance(0.25):  # as on a phone
            text = text.lower().rstrip(".?!")
        return Spoken(text, tuple(commands))


def _capitalised(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]


def _led_by(opening: str, sentence: str) -> str:
    is_new = opening[-1] in ".!" or sentence.startswith(("I ", "I'"))
    return f"{opening} {_capitalised(sentence) if is_new else sentence[0].lower() + sentence[1:]}"


def _chosen(intention: Intention, phraser: Phraser) -> list[Command]:
    """Most of what is needed, and at times the booking too."""
    needed = [each for each in intention.needed if not phraser.chance(0.1)] or intention.needed[:1]
    commands = [*intention.framing, *needed]
    book, gives = Book(intention.domain.key), [each for each in intention.optional if isinstance(each, Give)]
    is_wishing = bool(intention.first) and set(intention.first) <= set(commands)
    if book in intention.optional and is_wishing and phraser.chance(0.25):
        commands.append(book)
    if book in commands or any(isinstance(each, Give) for each in needed):
        share = 0.3 if book not in commands else 1 if phraser.chance(0.4) else 0.5
        commands += [each for each in gives if each not in commands and phraser.chance(share)]
    return commands


@dataclass(frozen=True, slots=True)
class _Message:
    intention: Intention
    commands: Sequence[Command]
    phraser: Phraser

    @property
    def domain(self) -> Domain:
        return self.intention.domain

    def of(self, kind: type[Kept]) -> list[Kept]:
        return [each for each in self.commands if isinstance(each, kind)]

    def sentences(self) -> list[str]:
        pick, signals = self.phraser.pick, self.of(Signal)
        if len(self.commands) == 1 and signals:
            return [pick(f"signal.{signals[0]}")]
        sentences = [*self._searching(), *self._asking(), *self._booking(), *self._revising()]
        if answer := next((each for each in signals if each in (Signal.YES, Signal.NO)), None):
            sentences[0] = _led_by(pick(f"answer.{answer}"), sentences[0])
        elif self.intention.is_correction and self.phraser.chance(0.4):
            sentences[0] = _led_by(pick("answer.again"), sentences[0])
        return sentences

    def _searching(self) -> Iterator[str]:
        phraser, domain = self.phraser, self.domain
        wishes = self.of(Constrain)
        unheld = [each.words for each in self.of(Unheld) if not each.is_question]
        is_named = any(
            domain.fields[each.field] is domain.name and isinstance(each.constraint, OneOf) for each in wishes
        )
        if self.of(Seek) and domain.shape is not Shape.SERVICE and not is_named:
            parts: dict[str, list[str]] = {"noun": [], "before": [], "after": []}
            for each in list(wishes):
                forms = ["noun", "after", "before"] if phraser.chance(0.4) else ["noun", "before", "after"]
                worded = [(form, self._wish(each, form)) for form in forms]
                form, text = next(((form, text) for form, text in worded if text), ("", None))
                if text and not phraser.chance(0.15):
                    parts[form].append(text)
                    wishes.remove(each)
            parts["after"] += [unheld.pop()] if unheld and phraser.chance(0.6) else []
            yield self._opening(parts)
        for each in wishes:
            is_opening = is_named and bool(self.of(Seek)) and not isinstance(each.constraint, Anything)
            yield (self._wish(each, "opening") if is_opening else None) or self._wish(each, "alone") or ""
        yield from (phraser.pick("wish.unheld", a=words) for words in unheld)
        for sort in self.of(Sort):
            role, end = domain.fields[sort.field].role, "highest" if sort.is_descending else "lowest"
            yield phraser.pick(f"sort.{role}.{end}", noun=domain.noun)
        yield from (phraser.pick(f"browse.{each.how}", noun=domain.noun) for each in self.of(Browse))
        for row in filter(None, (phraser.town.row(each.row) for each in self.of(Pick))):
            field = domain.field_for(Role.DEPARTS) or domain.name
            assert field
            yield phraser.pick(f"pick.{domain.shape}", a=phraser.value(field, row.facts[field.key][0]))

    def _wish(self, command: Constrain, form: str) -> str | None:
        return self.phraser.wish(self.domain, self.domain.fields[command.field], command.constraint, form)

    def _opening(self, parts: dict[str, list[str]]) -> str:
        phraser, noun = self.phraser, self.domain.noun
        paraphrases = f"domain.{noun}"
        if (
            not parts["noun"]
            and not parts["before"]
            and phraser.phrasings.options(paraphrases)
            and phraser.chance(0.4)
        ):
            thing = phraser.pick(paraphrases)
        else:
            thing = " ".join(["a", *parts["before"], *(parts["noun"] or [noun])])
        after = sorted(parts["after"], key=lambda text: text.startswith(("that", "where", "but", "which")))
        return phraser.pick(f"seek.{self.domain.shape}", thing=" ".join([thing, *after]))

    def _asking(self) -> Iterator[str]:
        phraser, fields = self.phraser, [self.domain.fields[each.field or ""] for each in self.of(Ask)]
        if len(fields) == 2 and all(each.kind is not Kind.FLAG for each in fields) and phraser.chance(0.5):
            yield phraser.pick("ask.two", a=fields[0].label, b=fields[1].label)
        else:
            for field in fields:
                keys = ["ask.flag" if field.kind is Kind.FLAG else "ask.value"]
                yield phraser.pick(*keys, *[f"{phraser.phrasings.about(field)}.ask"] * 2, label=field.label)
        yield from (each.words for each in self.of(Unheld) if each.is_question)

    def _details(self, form: str) -> list[str]:
        gives = {each.detail: each.value for each in self.of(Give)}
        return [
            self.phraser.detail(field, gives[key], form)
            for key, field in self.domain.details.items()
            if key in gives
        ]

    def _booking(self) -> Iterator[str]:
        pick, gives = self.phraser.pick, self.of(Give)
        within = "".join(f" {text}" for text in self._details("within"))
        if self.of(Book):
            is_ride = self.domain.shape is Shape.SERVICE
            booked = self.domain.booked if self.domain.booked != "booking" else "place"
            yield pick("book.ride" if is_ride else "book.row", booked=booked, details=within)
        elif gives and not self.of(Change):
            is_short = len(gives) == 1 and not self.intention.is_correction and self.phraser.chance(0.6)
            yield self._details("alone")[0] if is_short else pick("book.details", details=within.strip())

    def _revising(self) -> Iterator[str]:
        pick = self.phraser.pick
        for cancel in self.of(Cancel):
            yield pick("cancel.order", which=self._which(cancel.which))
        for change in self.of(Change):
            which = self._which(change.which)
            if self.of(Give):
                yield pick("change.order", which=which, details=" ".join(self._details("within")))
            else:
                yield pick("change.bare", which=which)
        yield from (pick("signal.show", booked=self.domain.booked) for _ in self.of(Show))

    def _which(self, which: Which) -> str:
        phraser, domain = self.phraser, self.domain
        if which.name and domain.name:
            return phraser.pick("which.name", a=phraser.value(domain.name, which.name), booked=domain.booked)
        return phraser.pick("which.domain", noun=domain.noun, booked=domain.booked)
