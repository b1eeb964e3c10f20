"""A simulated user, who pursues one MultiWOZ goal and keeps the score of the dialogue."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, replace

import msgspec
from service.dialogue.conversation import Conversation

from service.dialogue.turn import Outcome
from training.data.dialogue import DomainGoal
from training.data.ontology import VENUE_DOMAINS
from training.data.tables import Database
from training.evaluation.simulation import cues
from training.evaluation.simulation.errand import Errand
from training.evaluation.simulation.facts import FactChecker, Fault
from training.evaluation.simulation.harvest import ACCEPTS_OFFER, FAREWELL, IN_TIME, SAME
from training.evaluation.simulation.hearing import Kind, Listener, Sentence
from training.evaluation.simulation.phrasebook import Intention, Phrasebook, Utterance
from training.evaluation.simulation.verdict import shortfall

MAX_TURNS = 24

_SEARCH_FAULTS = ("count", "no match", "offer")


@dataclass(frozen=True, slots=True)
class Exchange:
    message: Utterance
    outcome: Outcome
    faults: list[Fault]  # false, given the constraints that the agent says it holds
    misunderstood: bool  # a count, offer or "no match" is false of what the user really said


@dataclass(frozen=True, slots=True)
class Town:
    """What all the users share."""

    database: Database
    phrasebook: Phrasebook
    listener: Listener


class User:
    def __init__(self, name: str, goal: Mapping[str, DomainGoal], town: Town, seed: int) -> None:
        self.name = name
        self.goal = goal
        self.conversation = Conversation()
        self.exchanges: list[Exchange] = []
        self._town = town
        self._rng = random.Random(f"{seed}/{name}")
        self._errands: list[Errand] = []
        self._heard: list[Sentence] = []
        self._message: Utterance | None = None
        self._checker, self._checker_as_told = FactChecker(town.database), FactChecker(town.database)
        self._abandoned: str | None = None

    def speak(self) -> str | None:
        """The next message, or None once the user has left."""
        if self._abandoned or (self._message and FAREWELL in self._message.asked):
            return None
        intention = self._errands[-1].intention() if self._errands else None
        while intention is None and len(self._errands) < len(self.goal):
            self._errands.append(self._next_errand())
            intention = self._errands[-1].intention()
        errand = self._errands[-1]
        intention = intention or Intention(
            errand.domain, frozenset({FAREWELL}), questions=frozenset({FAREWELL})
        )
        self._message = self._town.phrasebook.say(
            replace(intention, polarity=self._polarity(intention)), self._rng
        )
        errand.said(intention, self._message)
        if errand.is_hopeless or len(self.exchanges) >= MAX_TURNS:
            self._abandoned = (
                f"{errand.domain}: gave up on {', '.join(sorted(intention.needed)) or 'booking'}"
            )
            return None
        return self._message.text

    def hear(self, outcome: Outcome | Exception) -> None:
        assert self._message is not None
        if isinstance(outcome, Exception):
            self._abandoned = f"error: {outcome!r}"
            return
        self.conversation, errand = outcome.conversation, self._errands[-1]
        state, bookings = self.conversation.state, self.conversation.bookings
        self._heard = self._town.listener.hear(
            outcome.reply.text, state, outcome.reply.domain or errand.domain
        )
        faults = self._checker.check(self._heard, state, bookings)
        as_told = self._checker_as_told.check(
            self._heard, {e.domain: dict(e.told) for e in self._errands}, bookings
        )
        misunderstood = any(fault.kind in _SEARCH_FAULTS and fault not in faults for fault in as_told)
        self.exchanges.append(Exchange(self._message, outcome, faults, misunderstood))
        errand.hear(self._heard)

    def failure(self) -> str | None:
        """Why the task is not finished; None if it is. Being told a false fact fails it too."""
        for exchange in self.exchanges:
            if exchange.faults:
                return f"false fact: {exchange.faults[0].kind}"
        if self._abandoned:
            return self._abandoned
        for errand in self._errands:
            if failure := shortfall(errand, self._town.database, self.conversation.confirmed(errand.domain)):
                return f"{errand.domain}: {failure}"
        strays = {booking.domain for booking in self.conversation.confirmed()} - self.goal.keys()
        return f"{min(strays)}: unwanted booking" if strays else None

    def _polarity(self, intention: Intention) -> str:
        """Which of "yes" and "no" would be a truthful start to the answer, if either."""
        questions = [sentence for sentence in self._heard if sentence.kind is Kind.QUESTION]
        if FAREWELL in intention.needed:
            return "no"
        if not questions:
            return ""
        if cues.BOOKING.search(questions[-1].text) and not questions[-1].questions:
            wants_booking = self._errands[-1].goal.book and not intention.opens
            return ACCEPTS_OFFER if intention.books else "" if wants_booking else "no"
        return "" if intention.first and not questions[-1].questions and not intention.opens else "yes"

    def _next_errand(self) -> Errand:
        domain = list(self.goal)[len(self._errands)]
        goal, aliases = self.goal[domain], {}
        if len(self._errands) == 1 and domain != "taxi":  # after two, "the same" could mean either
            earlier = self._errands[0]
            shared = (goal.info | goal.book).items() & (earlier.goal.info | earlier.goal.book).items()
            aliases = {slot: SAME for slot, _ in shared} | {"earlier": earlier.domain}
        elif domain == "taxi" and "departure" not in goal.info:
            visited = [e for e in self._errands if e.domain in VENUE_DOMAINS and e.offered][-2:]
            if "arriveby" in goal.info:  # in MultiWOZ, always in time for the table
                visited.sort(key=lambda errand: errand.domain == "restaurant")
            ends = dict(zip(("departure", "destination"), visited, strict=False))
            aliases = {slot: f"the {errand.domain}" for slot, errand in ends.items()}
            goal = msgspec.structs.replace(goal, info=goal.info | {s: e.offered[0] for s, e in ends.items()})
            table = self.goal["restaurant"].book if "restaurant" in self.goal else {}
            if "time" in table and table["time"] == goal.info.get("arriveby"):
                aliases[IN_TIME] = "yes"
        # Many goals list a first choice that the database can meet after all. The wizards' could not.
        fails = goal.fail_info and domain != "taxi" and not self._town.database.find(domain, goal.fail_info)
        return Errand(domain, goal, goal.fail_info if fails else goal.info, aliases)
