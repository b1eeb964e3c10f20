"""One turn, from message to reply: understand, update, decide, word and remember. None of it does I/O."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from time import perf_counter
from typing import Self

import msgspec

from service.agent.context import context
from service.agent.reply import reply
from service.agent.turn import Message, Outcome
from service.booking.audience import NOBODY, Audience
from service.booking.diary import UnreadDaysError
from service.booking.record import Booking
from service.database import Town
from service.dialogue.commands import Command, Unheld
from service.dialogue.policy import Decision, decide, report
from service.dialogue.policy.consent import Consent, agreed
from service.dialogue.remember import remember
from service.dialogue.situation import Situation
from service.dialogue.update import Update, update
from service.errors import ConciergeError
from service.inference.bundle import Manifest, load_bundles
from service.inference.runtime import resolve_device
from service.understanding.marks.codes import find_contacts
from service.understanding.tracker import Reader, Tracker
from service.wording import TEMPLATES, Brief, Wording, Writer

TRACKER = "tracker"
PREFERRED_MODELS = ("hred", "hred-paper")


@dataclass(frozen=True, slots=True)
class Agent:
    town: Town
    tracker: Tracker
    reader: Reader
    writer: Writer
    models: Mapping[str, Manifest]
    device: str
    fixed_now: datetime | None = None  # in place of the town's clock
    has_operator: bool = False
    consent: Consent = agreed
    audience: Audience = NOBODY

    @classmethod
    def load(
        cls, town: Town, bundles: Path | None = None, device: str = "auto", now: datetime | None = None
    ) -> Self:
        chosen = resolve_device(device)
        found = dict(load_bundles(bundles))
        tracker = Tracker(found.pop(TRACKER) if TRACKER in found else load_bundles(None)[TRACKER], chosen)
        if not found:
            raise ConciergeError(f"{bundles} holds no bundle of a reply model")
        models = {name: bundle.manifest for name, bundle in found.items()}
        return cls(town, tracker, tracker.reader(town), Writer(found, chosen), models, chosen, now)

    def in_town(self, town: Town) -> Self:
        return replace(self, town=town, reader=self.tracker.reader(town))

    @property
    def default_model(self) -> str:
        return next((name for name in PREFERRED_MODELS if name in self.models), min(self.models))

    def model_named(self, name: str | None) -> str:
        """With no name, the default."""
        if name and name != TEMPLATES and name not in self.models:
            raise ConciergeError(f"There is no model {name!r}. The models are: {', '.join(self.models)}.")
        return name or self.default_model

    @property
    def may_invent(self) -> bool:
        """Whether a taxi may have a car and a phone number that are made up."""
        return self.town.is_demonstration and not self.has_operator

    def now(self) -> datetime:
        """The town's local time, with no zone."""
        return self.fixed_now or datetime.now(self.town.timezone).replace(tzinfo=None)

    def situation(self, message: Message) -> Situation:
        is_notified = message.is_owner_notified
        return Situation(
            self.town,
            self.now(),
            message.bookings,
            message.may_quote,
            self.has_operator,
            is_venue_told=is_notified is not False or self.has_operator or self.town.is_demonstration,
            can_pass_on=bool(is_notified),
            contacts=find_contacts(message.text) if is_notified else (),
            diary=message.diary,
            allowance=message.allowance,
        )

    def respond(self, messages: Sequence[Message]) -> list[Outcome | Exception]:
        """One bad turn does not fail the others: a batch that raises is run again one by one.

        A turn that needs more of the diary gives an `UnreadDaysError`, and is to be sent again with it.
        """
        try:
            return self._turns(messages)
        except Exception as error:
            return [error] if len(messages) == 1 else [self.respond([message])[0] for message in messages]

    def conclude(self, message: Message, outcome: Outcome, answered: Sequence[Booking]) -> Outcome:
        """The same turn again, with its bookings as the operator's answers have left them."""
        situation = self.situation(message)
        decision = report(outcome.update, outcome.decision.requests, answered, situation)
        (wording,) = self.writer.word(self.town, [_brief(message, decision, situation)])
        return _outcome(outcome.update, decision, wording, situation, outcome.stage_seconds)

    def _turns(self, messages: Sequence[Message]) -> list[Outcome | Exception]:
        clock = _StageClock()
        situations = [self.situation(message) for message in messages]
        heard = [
            message.update
            or message.commands
            or _from_the_faq(message, situation)
            or self.reader.read(message.text, context(message.state, situation))
            for message, situation in zip(messages, situations, strict=True)
        ]
        clock.lap("understand")
        updates = [
            each if isinstance(each, Update) else update(message.state, each, situation)
            for each, message, situation in zip(heard, messages, situations, strict=True)
        ]
        decisions = list(map(self._decide, updates, situations))
        clock.lap("look_up")
        decided = {at: each for at, each in enumerate(decisions) if isinstance(each, Decision)}
        briefs = [_brief(messages[at], decision, situations[at]) for at, decision in decided.items()]
        wordings = dict(zip(decided, self.writer.word(self.town, briefs), strict=True))
        clock.lap("generate")
        outcomes: list[Outcome | Exception] = [
            _outcome(updates[at], each, wordings[at], situations[at], clock.seconds)
            if isinstance(each, Decision)
            else each
            for at, each in enumerate(decisions)
        ]
        clock.lap("fill")
        return outcomes

    def _decide(self, update: Update, situation: Situation) -> Decision | UnreadDaysError:
        try:
            return decide(update, situation, self.consent)
        except UnreadDaysError as error:
            error.progress = update
            return error


def _from_the_faq(message: Message, situation: Situation) -> list[Command]:
    """A question that the operator has answered gets that answer, though it may sound like a search."""
    row = situation.row(message.state.frame(message.state.domain or "").focus)
    answers = tuple(e for e in situation.town.answers_to(message.text) if e.name in ("", row and row.name))
    own_first = tuple(sorted(answers, key=lambda entry: not entry.name))
    return [Unheld(None, message.text, is_question=True, answers=own_first)] if answers else []


def _brief(message: Message, decision: Decision, situation: Situation) -> Brief:
    return Brief(message.model, decision.plans, message.text, message.state.history, situation.now.date())


def _outcome(
    update: Update, decision: Decision, wording: Wording, situation: Situation, seconds: Mapping[str, float]
) -> Outcome:
    state = remember(decision.state, wording.acts, situation.town)
    state = msgspec.structs.replace(state, history=wording.history)
    situation = situation.with_bookings(decision.written)
    return Outcome(reply(update, state, wording, situation), state, update, decision, seconds)


class _StageClock:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._last = perf_counter()

    def lap(self, stage: str) -> None:
        now = perf_counter()
        self.seconds[stage], self._last = now - self._last, now
