"""Conversations in random towns, for the moves, kinds and roles that the corpus lacks.

The messages are the tracker's grammar's, and go through the turn's own code. Some turns instead deal out acts
in an order that no policy has yet, so that a change of policy needs no retraining.
"""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import groupby
from random import Random
from typing import get_args

from msgspec.structs import replace

from service.booking import lifecycle
from service.booking.record import Action, Request, Status
from service.database import Town
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.carrying import setting
from service.dialogue.commands import Ask, Command, Signal
from service.dialogue.costs import Cost
from service.dialogue.policy import decide, report
from service.dialogue.remember import remember
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.dialogue.update import update
from service.schema import Domain, Field, Kind, OpenAt, Order, Shape, Value
from service.schema.calendar import DATE_KEY
from service.schema.prices import main_price
from service.text import tokenize
from service.wording.check import check
from service.wording.fill import acts_made
from service.wording.script import scripts_of
from service.wording.topics import usage_of
from training.tracker.example import Example
from training.tracker.grammar import Split, generate
from training.wording.examples import Dialogue, Turn, target_of
from training.wording.phrasebook import Phrasebook

_MESSAGES_PER_TOWN = 20
_MESSAGES_PER_DIALOGUE = 10
_DEALT_PER_DIALOGUE = 4
_DESCRIBED_PER_DIALOGUE = 6
_BUSINESS_SHARE = 0.1  # of towns, those that are played with one venue too
_ANSWER_SHARE = 0.6  # of the agent's questions, those that the next message answers

_BARE = (
    *(Move.GREET, Move.WELCOME, Move.FAREWELL, Move.ACKNOWLEDGE, Move.STARTED_OVER, Move.SCOPE),
    *(Move.NOT_UNDERSTOOD, Move.OFF_TOPIC, Move.ENGLISH_ONLY, Move.EMERGENCY, Move.HANDOVER, Move.GONE),
    *(Move.DROPPED, Move.NO_BOOKING, Move.TOO_MANY_GUESSES, Move.NOT_BOOKABLE, Move.SAME_PLACE, Move.NO_MORE),
    *(Move.LONG_NOTE, Move.NO_TOTAL, Move.NO_BASIS, Move.BOOKING_LIMIT, Move.PASSED_ON, Move.ASK_CONTACT),
    *(Move.ASK_NEED, Move.ASK_MORE, Move.ASK_PICK, Move.ASK_SUITS, Move.ASK_CONSENT, Move.ASK_CHANGE),
)
_WITH_TEXT = (
    *(Move.HANDOVER, Move.QUOTE, Move.CANNOT_CHECK, Move.CANNOT_ANSWER, Move.BEYOND_TIMETABLE, Move.PAST),
    *(Move.WRONG_WEEKDAY, Move.ASK_WHICH, Move.ASK_MEANT, Move.NOTED, Move.PASSED_ON, Move.NO_SUCH_TIME),
)
_WITH_REQUEST = (
    *(Move.READ_BACK, Move.DONE, Move.REQUESTED, Move.REFUSED, Move.ALREADY_BOOKED, Move.REPLACING),
    *(Move.QUEUED, Move.CLASH, Move.NO_TOTAL),
)
_WITH_OTHERS_AHEAD = (Move.READ_BACK, Move.QUEUED)
_WITH_NOBODY_TOLD = (Move.DONE, Move.STATUS, Move.ALREADY_BOOKED)


def improvised(messages: int, split: Split, phrasebook: Phrasebook, rng: Random) -> Iterator[Dialogue]:
    seen: Counter[tuple[Move, str]] = Counter()
    examples = generate(messages, rng.randrange(2**32), split, _MESSAGES_PER_TOWN)
    for _, of_town in groupby(examples, key=lambda example: example.town):
        said = list(of_town)
        for start in range(0, len(said), _MESSAGES_PER_DIALOGUE):
            yield _Conversation(said[start : start + _MESSAGES_PER_DIALOGUE], phrasebook, rng, seen).play()
        if rng.random() < _BUSINESS_SHARE and (asides := _at_business(said, rng)):
            yield _Conversation(asides, phrasebook, rng, seen).play()


def _at_business(said: Sequence[Example], rng: Random) -> list[Example]:
    """A few of the messages, taken as questions to a town that has only one of its venues."""
    town = said[0].town
    venues = [each for each in town.schema.values() if each.shape is Shape.VENUES and town.rows(each.key)]
    if not venues:
        return []
    domain = rng.choice(venues)
    alone = Town.of([domain], [rng.choice(town.rows(domain.key))])
    return [
        dataclasses.replace(each, town=alone, commands=[Ask(domain.key, rng.choice(list(domain.fields)))])
        for each in said[:_DEALT_PER_DIALOGUE]
    ]


class _Conversation:
    def __init__(
        self,
        messages: Sequence[Example],
        phrasebook: Phrasebook,
        rng: Random,
        seen: Counter[tuple[Move, str]],
    ) -> None:
        self._messages, self._phrasebook, self._rng, self._seen = messages, phrasebook, rng, seen
        self._town, self._state = messages[0].town, State()
        self._situation = Situation(self._town, messages[0].context.now, has_operator=rng.random() < 0.3)
        self._turns: list[Turn] = []
        self._planned: list[Act] = []

    def play(self) -> Dialogue:
        for message in self._messages:
            self._take(message.text, message.commands)
            while self._rng.random() < _ANSWER_SHARE and (answer := self._answer()):
                self._take(*answer)
        acts = [*self._planned, *_variations(self._town, self._planned, self._rng)]
        for message in self._rng.choices(self._messages, k=_DEALT_PER_DIALOGUE):
            self._reply(message.text, self._deal(acts))
        for message in self._rng.choices(self._messages, k=_DESCRIBED_PER_DIALOGUE):
            self._reply(message.text, _described(self._town, self._rng))
        return Dialogue(None, self._turns)

    def _take(self, text: str, commands: Sequence[Command]) -> None:
        updated = update(self._state, commands, self._situation)
        decision = decide(updated, self._situation)
        if self._situation.has_operator and decision.written and self._rng.random() < 0.6:
            refusals = [
                lifecycle.refuse(booking, self._alternatives(booking.domain)) for booking in decision.written
            ]
            decision = report(updated, decision.requests, refusals, self._situation)
        self._situation = self._situation.with_bookings(decision.written)
        self._planned += [
            act for plan in decision.plans for acts in (plan.owed, *plan.endings) for act in acts
        ]
        self._state = remember(decision.state, self._reply(text, decision.plans), self._town)

    def _reply(self, text: str, plans: Sequence[Plan]) -> list[Act]:
        targets, acts = [], []
        for position, script in enumerate(scripts_of(self._town, plans)):
            route = self._phrasebook.route(script)
            self._seen.update((part.act.move, part.usage) for part in route)
            wordings = [self._phrasebook.wording(part) for part in route]
            tokens = [token for words, _ in wordings for token in words]
            targets.append(
                target_of(self._town, script, position, tokens, [source for _, source in wordings])
            )
            acts += acts_made(progress.steps) if (progress := check(script, tokens)) else []
        reply = " ".join(words for target in targets for words in target.spelt).split()
        self._turns.append(Turn(tokenize(text), reply, targets))
        return acts

    def _answer(self) -> tuple[str, list[Command]] | None:
        """What takes a booking or a journey a step further."""
        question = self._state.question
        domain = self._town.schema.get(question.domain or "") if question else None
        if question is None or domain is None:
            return None
        if question.move in (Move.ASK_CONSENT, Move.ASK_BOOK, Move.ASK_SUITS):
            return self._rng.choice(("yes please", "yes", "ok, go ahead", "sure")), [Signal.YES]
        if question.move not in (Move.ASK_DETAIL, Move.ASK_FIELD):
            return None
        asked = [
            *(domain.details[key] for key in question.details),
            *(domain.fields[key] for key in question.fields),
        ]
        given = {field: self._value(domain, field) for field in asked}
        return " and ".join(map(str, given.values())), [setting(domain, *each) for each in given.items()]

    def _value(self, domain: Domain, field: Field) -> Value:
        rng = self._rng
        if field.kind is Kind.DATE:
            return (self._situation.now.date() + timedelta(rng.randint(1, 9))).isoformat()
        if field.kind is Kind.TIME:
            return f"{rng.randint(9, 20):02}:30"
        if domain.details.get(field.key) is not field:
            return rng.choice(self._town.values(domain.key, field.key) or ["nothing"])
        return str(rng.randint(1, 6)) if field.kind is Kind.NUMBER else rng.choice(("alex", "sam", "robin"))

    def _alternatives(self, key: str) -> list[dict[str, str]]:
        domain = self._town.schema[key]
        field = self._rng.choice(list(domain.details.values()))
        return [{field.key: str(self._value(domain, field))} for _ in range(self._rng.randrange(3))]

    def _deal(self, acts: Sequence[Act]) -> list[Plan]:
        """A few statements and perhaps a question, with a leaning to those that have been seen least."""
        weights = [1 / (1 + self._seen[act.move, usage_of(self._town, act)]) ** 2 for act in acts]
        dealt = {act.move: act for act in self._rng.choices(acts, weights, k=self._rng.randint(1, 3))}
        dealt |= {act.move: act for act in self._rng.choices(acts, k=self._rng.randrange(3))}
        told = [act for act in dealt.values() if not act.move.is_question]
        self._rng.shuffle(told)
        endings = tuple((act,) for act in dealt.values() if act.move.is_question) or ((),)
        cut = self._rng.choice((0, 0, self._rng.randrange(len(told) or 1)))
        return [*([Plan(tuple(told[:cut]))] if cut else []), Plan(tuple(told[cut:]), endings)]


def _variations(town: Town, planned: Sequence[Act], rng: Random) -> Iterator[Act]:
    """Acts that a short conversation seldom comes to."""
    domain = rng.choice(list(town.schema.values()))
    yield from (Act(move, domain.key) for move in _BARE)
    yield from (Act(move, domain.key, texts=("2027-01-08",)) for move in _WITH_TEXT)
    yield Act(Move.MORE_BOOKINGS, count=2)
    for key in domain.details:
        yield from (Act(move, domain.key, details=(key,)) for move in (Move.OUT_OF_RANGE, Move.HINT))
    for act in planned:
        if act.move is Move.ASK_FIELD and act.domain and town.schema[act.domain].shape is Shape.TIMETABLE:
            yield replace(act, request=Request(Action.MAKE, act.domain, None, {}))
        elif act.request:
            request = replace(act.request, action=rng.choice(list(Action)), reference="AB23CD45")
            status = rng.choice(get_args(Status))
            yield from (
                Act(move, act.domain, request=request, status=status)
                for move in (*_WITH_REQUEST, Move.STATUS)
            )
            yield from (Act(move, act.domain, request=request, count=1) for move in _WITH_OTHERS_AHEAD)
            yield from (Act(move, act.domain, request=request, is_untold=True) for move in _WITH_NOBODY_TOLD)
    yield from _about_row(town, rng)


def _described(town: Town, rng: Random) -> list[Plan]:
    """Any mixture of a domain's fields, to be told of or asked for."""
    acts = [act for act in _about_row(town, rng) if act.move in (Move.OFFER, Move.INFORM, Move.ASK_FIELD)]
    act = rng.choice(acts or [Act(Move.ASK_NEED)])
    if act.move.is_question:
        return [Plan(endings=((act,),))]
    questions = rng.sample((Move.ASK_BOOK, Move.ASK_SUITS, Move.ASK_MORE), rng.randrange(3))
    return [Plan((act,), (*((Act(move, act.domain),) for move in sorted(questions)), ()))]


def _about_row(town: Town, rng: Random) -> Iterator[Act]:
    domain = rng.choice([each for each in town.schema.values() if town.rows(each.key)] or [None])
    if domain is None:
        return
    row = rng.choice(town.rows(domain.key))
    known = [
        key for key in rng.sample(list(row.facts), len(row.facts)) if domain.fields[key] is not domain.name
    ]
    count = rng.choice((0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 7))
    fields, extras = tuple(known[:count]), tuple(known[count:][: rng.choice((0, 0, 1, 2, 3, 5, 8))])
    ordered = [key for key in fields if domain.fields[key].is_ordered and rng.random() < 0.3]
    yield Act(
        Move.OFFER, domain.key, (row.key,), fields, extras, order=Order(ordered[0]) if ordered else None
    )
    yield Act(Move.INFORM, domain.key, (row.key,), fields, extras)
    yield Act(Move.DISTANCE, domain.key, (row.key, row.key))
    yield Act(Move.FITS, domain.key, (row.key,), texts=("A quiet room.",))
    yield from (Act(Move.BEST, domain.key, (row.key,), order=Order(key)) for key in ordered)
    if price := main_price(domain):
        yield Act(Move.TOTAL, costs=(Cost(row.key, price.key, 10, ((2, "person"),)),))
    when = ({DATE_KEY: "2027-01-08"},)
    for move in (Move.NO_ROOM, Move.LEFT_OUT, Move.ASK_ALTERNATIVE):
        yield Act(move, domain.key, alternatives=when)
    yield Act(Move.FREE_TIMES, domain.key, (row.key,), alternatives=when)
    yield Act(Move.ASK_ALTERNATIVE, domain.key, alternatives=when, texts=("earliest",))
    if fields:
        yield from (Act(move, domain.key, (row.key,), fields) for move in (Move.SHARED, Move.UNKNOWN))
    searched = [key for key in known if domain.fields[key].is_searchable]
    choices = tuple(key for key in searched if domain.fields[key].kind is Kind.CHOICE or rng.random() < 0.2)
    if choices and domain.shape is Shape.VENUES:
        yield Act(Move.ASK_FIELD, domain.key, extras=choices[: count or 1])
    elif searched:
        yield Act(Move.ASK_FIELD, domain.key, fields=tuple(searched[: 1 + count % 2]))
    for hours in (key for key in known if domain.fields[key].kind is Kind.HOURS):
        move = rng.choice((Move.OPEN, Move.CLOSED))
        yield Act(move, domain.key, (row.key,), (hours,), wanted={hours: OpenAt("2027-01-08")})
