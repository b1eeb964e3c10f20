"""One domain of a simulated user's goal: what it has said and heard, and what it says next."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from training.data.delexicalise import Mention
from training.data.dialogue import DomainGoal
from training.data.ontology import BOOKING_SLOTS, DONTCARE, SEARCH_SLOTS, VENUE_DOMAINS
from training.evaluation.simulation.facts import IDENTIFIERS, states
from training.evaluation.simulation.harvest import RECOMMEND, WHAT_WAS_ASKED
from training.evaluation.simulation.hearing import Kind, Sentence
from training.evaluation.simulation.phrasebook import Intention, Utterance

OFFERING_DOMAINS = (*VENUE_DOMAINS, "train")  # in which the agent must name one row
PATIENCE = 3  # how often the user will say one thing


class Errand:
    """The user never looks at the database, so it notices a mistake only if a reply's text shows it."""

    def __init__(
        self, domain: str, goal: DomainGoal, first_try: Mapping[str, str], aliases: Mapping[str, str]
    ) -> None:
        self.domain = domain
        self.goal = goal
        self.told: dict[str, str] = {}
        self.offered: list[str] = []  # names or train ids
        self.answers: dict[str, Mention | None] = {}  # about what is offered; None for "I don't know"
        self._wanted = dict(first_try)
        self._aliases = aliases
        self._untold = {*first_try, *goal.book}
        self._agent_asks: set[str] = set()
        self._last_told: set[str] = set()
        self._doubted: set[str] = set()  # slots that the agent has shown it got wrong
        self._said: Counter[str] = Counter()
        self._has_opened = False
        self._is_booked = False
        self._asked_to_book = False

    @property
    def is_hopeless(self) -> bool:
        return max(self._said.values(), default=0) > PATIENCE

    @property
    def _is_last_choice(self) -> bool:
        return self.goal.info.items() <= self._wanted.items()

    def said(self, intention: Intention, utterance: Utterance) -> None:
        told = dict(utterance.told)
        if told.pop(WHAT_WAS_ASKED, None):
            told |= dict.fromkeys(self._agent_asks, DONTCARE)
        self._said.update(intention.needed & {*told, *utterance.asked} if intention.needed else ["booking"])
        self.told |= told
        self._last_told = self._untold & told.keys()
        self._untold -= told.keys()
        self._asked_to_book |= utterance.books

    def hear(self, sentences: Sequence[Sentence]) -> None:
        own = [sentence for sentence in sentences if sentence.domain == self.domain]
        slots = {*SEARCH_SLOTS[self.domain], *BOOKING_SLOTS.get(self.domain, ())}
        self._agent_asks = {slot for sentence in own for slot in sentence.questions} & slots
        self._has_opened = bool(own)  # a reply about something else calls for the domain to be named again
        if not own:
            self._untold |= self._last_told
        if any(sentence.kind is Kind.NO_MATCH for sentence in own):
            self._relax()
            return
        claims = [claim for sentence in own for claim in sentence.claims]
        names = list(dict.fromkeys(claim.value for claim in claims if claim.slot in IDENTIFIERS))
        if names and names != self.offered:
            self.offered, self.answers = names, {}
        for sentence in own:
            self._is_booked |= sentence.kind in (Kind.BOOKED, Kind.ALREADY_BOOKED)
            self.answers |= dict.fromkeys(sentence.unknown)
            self.answers |= {claim.slot: claim for claim in sentence.claims}
        for claim in claims:
            self._compare(claim)

    def _relax(self) -> None:
        """Falls back on the second choice or, with none left, sets the agent right."""
        imagined = self._agent_asks - self._wanted.keys() - self.told.keys()
        if self._is_last_choice and (imagined or self._untold & self._wanted.keys()):
            self._agent_asks = imagined | (self._agent_asks & self._untold)
        elif self._is_last_choice:
            self._untold |= self._wanted.keys()
            self._doubted |= self._agent_asks
        else:
            self._wanted = dict.fromkeys(self._wanted.keys() & self.told.keys(), DONTCARE) | self.goal.info
            unsaid = {slot for slot, value in self._wanted.items() if self.told.get(slot) != value}
            self._untold = unsaid | (self._untold & self.goal.book.keys())
            self._agent_asks &= unsaid
        self.offered, self.answers = [], {}

    def _compare(self, claim: Mention) -> None:
        wanted = (self._wanted | self.goal.book).get(claim.slot, DONTCARE)
        if wanted == DONTCARE:
            return
        if self.domain == "train" and claim.slot in ("leaveat", "arriveby"):
            suits = claim.value >= wanted if claim.slot == "leaveat" else claim.value <= wanted
        else:
            suits = states(claim, wanted)
        if not suits:
            self._untold.add(claim.slot)
            self._doubted.add(claim.slot)
            if claim.slot in self._wanted and self.domain != "taxi":
                self.offered, self.answers = [], {}
        elif self.domain == "taxi":
            self._untold.discard(claim.slot)  # the agent worked it out

    def intention(self) -> Intention | None:
        """What to say next, or None when the errand is done: constraints, an offer, answers, a booking."""
        free = self._freedom()
        untold = self._untold - self.goal.book.keys()
        asked_again = self._agent_asks & self._wanted.keys()
        if needed := self._agent_asks & untold or untold or asked_again:
            firm = bool(self._doubted) or not self.offered
            # People's "a hotel" is ambiguous, so a user who was given a guesthouse spells it out.
            plain = "type" in needed & self._doubted and self._wanted.get("type") == "hotel"
            return replace(free, needed=frozenset(needed), firm=firm, plain=plain)
        if self.domain == "taxi" and not self._is_booked:
            return replace(free, needed=frozenset(self._wanted if self._agent_asks else ()), books=True)
        if self.domain in OFFERING_DOMAINS and len(self.offered) != 1:
            return self._seek_offer(free)
        if questions := self._open_questions():
            return replace(free, needed=frozenset(questions), values={}, books=False)
        return self._seek_booking(free) if self.goal.book else None

    def _freedom(self) -> Intention:
        """All that the user could truthfully say now."""
        values = dict.fromkeys(SEARCH_SLOTS[self.domain], DONTCARE) | self._wanted
        if self._agent_asks and self._agent_asks.isdisjoint(self._wanted | self.goal.book):
            values[WHAT_WAS_ASKED] = DONTCARE
        questions = self._open_questions()
        questions |= {"reference"} if self.goal.book else set()
        questions |= set() if self.offered else {RECOMMEND}
        return Intention(
            self.domain,
            needed=frozenset(),
            values=values | self.goal.book if self._is_last_choice else values,
            questions=frozenset(questions),
            first=frozenset(() if self.domain == "taxi" else self._untold - self.goal.book.keys()),
            opens=not self._has_opened,
            books=None if self.goal.book or self.domain == "taxi" else False,
            aliases=self._aliases if self._is_last_choice else {},
        )

    def _open_questions(self) -> set[str]:
        questions = set(self.goal.requests)
        if self._wanted.get("type") == "hotel" and self.offered and not self._is_booked:
            questions.add("type")  # "hotel" may have been taken for any place to stay
        return questions - self.answers.keys()

    def _seek_offer(self, free: Intention) -> Intention:
        book = self.goal.book
        if self.offered:
            return replace(free, needed=frozenset({"name"}), values=book | {"name": self.offered[0]})
        if indifferent := self._agent_asks - book.keys() - {"name"}:
            return replace(free, needed=frozenset(indifferent | (free.values.keys() & {WHAT_WAS_ASKED})))
        if details := self._agent_asks & book.keys():
            return replace(free, needed=frozenset(details), values=book)
        return replace(free, needed=frozenset({RECOMMEND}))

    def _seek_booking(self, free: Intention) -> Intention | None:
        book = self.goal.book
        if not self._is_booked or self._untold:
            needed = self._agent_asks & book.keys() or (self._untold if self._asked_to_book else set())
            books = None if self._asked_to_book and needed else True
            return replace(free, needed=frozenset(needed), values=book, books=books)
        return (
            None if "reference" in self.answers else replace(free, needed=frozenset({"reference"}), values={})
        )
