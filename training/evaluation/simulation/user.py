"""A simulated user, who pursues one goal and keeps the score of the conversation.

It takes each reply's moves from its acts, and believes a value only if the text gives it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from random import Random

from service.agent.turn import Outcome
from service.booking.record import Action, Request
from service.dialogue.acts import Act, Move
from service.dialogue.commands import Book, Cancel, Command, Give, Seek, Shift, Signal, Which
from service.schema import OpenAt, Role, Shape
from service.schema.calendar import DATE_KEY, clock, minutes
from training.evaluation.session import Session
from training.evaluation.simulation.goal import Goal, Task, fits
from training.evaluation.simulation.intention import Intention, Utterance
from training.evaluation.simulation.judge import Fault, Judge
from training.evaluation.simulation.mentions import Lexicon, comparable
from training.evaluation.simulation.order import Order
from training.evaluation.simulation.search import Search
from training.evaluation.simulation.voice import Voice

PATIENCE = 3  # how often the user will say one thing
MAX_TURNS = 40

_MID_BOOKING = (Move.ASK_DETAIL, Move.ASK_CONSENT)


@dataclass(frozen=True, slots=True)
class Exchange:
    message: Utterance
    outcome: Outcome
    faults: Sequence[Fault]
    unwanted: Sequence[Request]  # booking actions


class GaveUpError(Exception):
    pass


class User:
    def __init__(
        self, goal: Goal, session: Session, voice: Voice, lexicon: Lexicon, rng: Random, is_understood: bool
    ) -> None:
        """If `is_understood`, the agent is handed what each message means, and its tracker is not used."""
        self.goal, self.session = goal, session
        self.exchanges: list[Exchange] = []
        self.searches: dict[str, Search] = {}
        self.orders: dict[str, Order] = {}  # by domain, the last one given
        self.gave_up: str | None = None
        self._voice, self._rng, self._is_understood = voice, rng, is_understood
        self._town, self._judge = session.agent.town, Judge(lexicon)
        self._acts: Sequence[Act] = (Act(Move.ASK_NEED),)
        self._times_said: Counter[tuple[Command, Move | None]] = Counter()
        self._search: Search | None = None
        self._order: Order | None = None

    def converse(self) -> None:
        try:
            for task in self.goal:
                self._pursue(task)
            for task in self.goal:
                self._revise(task)
            self._say(Intention(self.goal[-1].domain, needed=(Signal.BYE,), optional=(Signal.NO,)))
        except GaveUpError as error:
            self.gave_up = str(error)

    @property
    def _read_back(self) -> list[Request]:
        return [act.request for act in self._acts if act.move is Move.READ_BACK and act.request]

    def _pursue(self, task: Task) -> None:
        key = task.domain.key
        self._begin(self._new_order(task) if task.details else None)
        if task.domain.shape is Shape.SERVICE:
            assert self._order
            opening = self._order.intention([Act(Move.ASK_NEED)])
            self._say(replace(opening, framing=(Seek(key), *opening.framing)))
        else:
            self._search = self.searches[key] = Search(self._town, task)
        while intention := self._next(task):
            if task.aside and intention.framing == task.aside:
                task = replace(task, aside=())
            elif task.second_thought in intention.needed:
                task = replace(task, second_thought=None)
            self._say(intention)
        if task.afterword:
            self._begin(None)
            self._say(Intention(task.domain, task.afterword))

    def _begin(self, order: Order | None) -> None:
        self._search, self._order = None, order
        self._times_said.clear()
        if order:
            self.orders[order.domain.key] = order

    def _new_order(self, task: Task) -> Order:
        ends = {key: row.name for key, source in task.ends.items() if (row := self.searches[source].row)}
        details = {**task.details, **ends}
        gives: list[Give | Shift] = [Give(task.domain.key, *item) for item in details.items()]
        return Order(Action.MAKE, task.domain, details, gives, echoes=task.ends)

    def _next(self, task: Task) -> Intention | None:
        search, order = self._search, self._order if self._order and not self._order.is_done else None
        seeking = search.intention() if search else None
        is_ready = search is None or search.is_settled
        if order and is_ready and (self._acts[-1].move in _MID_BOOKING or not seeking):
            return self._ordering(order, task)
        is_sure = not (task.wants_another or task.backs_out or task.second_thought)
        if seeking and search and order and search.is_last_choice and is_sure:
            seeking = replace(seeking, optional=(*seeking.optional, Book(task.domain.key), *order.untold))
        return seeking

    def has_heard(self, value: str) -> bool:
        return comparable(value) in self._judge.stated_so_far

    def _ordering(self, order: Order, task: Task) -> Intention:
        if any(act.move is Move.CLOSED for act in self._acts):
            self._keep_to_hours(order)
        order.make_do(self._acts)
        if task.aside and self._acts[-1].move in _MID_BOOKING:
            return Intention(task.domain, task.aside)
        if not (requests := self._read_back):
            return order.intention(self._acts)
        if len(requests) > 1 or not order.is_about(requests[0]):
            is_other_row = self._search and (requests[0].action, requests[0].domain) == (
                order.action,
                task.domain.key,
            )
            needed = (self._search.insist(),) if self._search and is_other_row else ()
            return Intention(task.domain, (Signal.NO, *needed), is_correction=True)
        if task.backs_out:
            order.is_done = True
            del self.orders[task.domain.key]
            return Intention(task.domain, (Signal.NEVER_MIND,))
        if task.second_thought and order.is_met_by(requests[0]):
            order.alter(task.second_thought)
            return Intention(task.domain, (Signal.YES,), (task.second_thought,), is_correction=True)
        return (
            Intention(task.domain, (Signal.YES,))
            if order.is_met_by(requests[0])
            else order.correction(requests[0])
        )

    def _keep_to_hours(self, order: Order) -> None:
        """Told that the venue is closed then, the user takes the nearest time at which it is open."""
        time, row = order.domain.detail_for(Role.TIME), order.row
        if not (time and row and DATE_KEY in order.details):
            return
        day, at = date.fromisoformat(order.details[DATE_KEY]), minutes(order.details[time.key])
        times = sorted({at, *range(9 * 60, 22 * 60, 30)}, key=lambda each: (abs(each - at), each))
        moments = (OpenAt(str(day + timedelta(days)), clock(each)) for days in range(8) for each in times)
        if when := next((each for each in moments if self._town.is_open(row, each) is not False), None):
            for key, value in ((DATE_KEY, when.date), (time.key, str(when.time))):
                if value != order.details[key]:
                    order.alter(Give(order.domain.key, key, value))

    def _revise(self, task: Task) -> None:
        """Changes or cancels the task's booking, if it is so minded."""
        for action in (*[Action.CHANGE] * bool(task.change), *[Action.CANCEL] * task.cancels):
            made = self.orders[task.domain.key]
            order = Order(
                action, task.domain, dict(made.details), [], made.row, made.reference, self._which(made)
            )
            if action is Action.CHANGE and task.change:
                order.alter(_outright(task.change, made.details))
                order.untold = [task.change]
            self._begin(order)
            while not order.is_done:
                self._say(self._ordering(order, Task(task.domain)))
                order.is_done |= action is Action.CHANGE and order.is_moot(self._acts)

    def _which(self, order: Order) -> Which:
        """Any words that pick out this booking from the user's others."""
        others = [each for each in self.orders.values() if each is not order]
        ways = [Which(order.domain.key), Which(reference=order.reference), *([] if others else [Which()])]
        if order.row and order.domain.shape is Shape.VENUES:
            ways += [Which(name=order.row.name)] * 2
        day = order.details.get(DATE_KEY)
        if day and all(each.details.get(DATE_KEY, day) != day for each in others):
            ways.append(Which(date=day))
        return self._rng.choice(ways)

    def _say(self, intention: Intention) -> None:
        message = self._voice.say(self._with_answer(intention), self._rng)
        self._count(intention, message)
        search, order, read_back = self._search, self._order, self._read_back
        outcome = self.session.send(message.text, message.commands if self._is_understood else None)
        self._acts = outcome.reply.acts
        faults = self._judge.check(message.text, outcome.reply, self.session.bookings, outcome.written)
        if search:
            search.hear(message.commands, self._acts, self._judge.stated)
        if order and not order.is_done:
            order.said(message.commands)
            order.row = search.row if search else order.row
        unwanted = [each for each in outcome.decision.requests if not self._accept(each, message, read_back)]
        self.exchanges.append(Exchange(message, outcome, faults, unwanted))
        if unwanted:
            raise GaveUpError(f"{unwanted[0].domain}: unwanted {unwanted[0].action}")

    def _with_answer(self, intention: Intention) -> Intention:
        """An offer to book what the user does not want may get its no."""
        is_unwanted = self._acts[-1].move is Move.ASK_BOOK and self._acts[-1].domain not in self.orders
        if not is_unwanted or {*intention.framing, *intention.optional} & {Signal.YES, Signal.NO}:
            return intention
        return replace(intention, optional=(*intention.optional, Signal.NO))

    def _count(self, intention: Intention, message: Utterance) -> None:
        points = [each for each in message.commands if each in (intention.needed or intention.framing)]
        self._times_said.update(
            (each, self._acts[-1].move if isinstance(each, Signal) else None) for each in points
        )
        (point, _), times = self._times_said.most_common(1)[0]
        if times > PATIENCE or len(self.exchanges) >= MAX_TURNS:
            raise GaveUpError(f"{intention.domain.key}: gave up on {_topic(point)}")

    def _accept(self, request: Request, message: Utterance, read_back: Sequence[Request]) -> bool:
        """Whether the user wanted this action now: it said yes to it, or ordered just this new booking."""
        order, search = self._order, self._search
        if order is None or order.is_done or not order.is_met_by(request):
            return False
        if read_back and Signal.YES in message.commands:
            is_wanted = True
        elif order.action is Action.MAKE:
            is_fitting = search is None or (search.row and fits(self._town, search.row, search.task.wishes))
            is_wanted = bool(is_fitting) and any(isinstance(each, Book | Give) for each in message.commands)
        else:
            is_wanted = bool(read_back) and any(isinstance(each, Cancel) for each in message.commands)
        order.is_done, order.reference = True, request.reference
        return is_wanted


def _outright(change: Give | Shift, details: dict[str, str]) -> Give:
    if isinstance(change, Give):
        return change
    value = details[change.key]
    moved = clock(minutes(value) + change.amount) if ":" in value else str(int(value) + change.amount)
    return Give(change.domain, change.key, moved)


def _topic(command: Command) -> str:
    if isinstance(command, Signal):
        return command
    subject = getattr(command, "field", None) or getattr(command, "detail", "")
    return f"{type(command).__name__.lower()} {subject}".strip()
