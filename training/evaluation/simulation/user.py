"""A simulated user, who pursues one goal and keeps the score of the conversation.

It takes each reply's moves from its acts, and believes a value only if the text gives it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from random import Random

from service.agent.session import Session
from service.agent.turn import Outcome
from service.booking.record import Action, Request
from service.dialogue.acts import Act, Move
from service.dialogue.commands import Book, Cancel, Command, Give, Seek, Show, Signal
from service.schema import OpenAt, Role, Shape
from service.schema.calendar import DATE_KEY, clock, minutes
from training.evaluation.simulation.errand import Errand
from training.evaluation.simulation.goal import Goal, Task, fits
from training.evaluation.simulation.intention import Intention, Spoken
from training.evaluation.simulation.judge import Fault, Judge
from training.evaluation.simulation.mentions import Lexicon, comparable
from training.evaluation.simulation.search import Search
from training.evaluation.simulation.voice import Voice

PATIENCE = 3  # how often the user will say one thing
MAX_TURNS = 40

_MID_BOOKING = (Move.ASK_DETAIL, Move.ASK_CONSENT)


@dataclass(frozen=True, slots=True)
class JudgedTurn:
    message: Spoken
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
        self.turns: list[JudgedTurn] = []
        self.searches: dict[str, Search] = {}
        self.errands: dict[str, Errand] = {}  # by domain, the last one given
        self.gave_up: str | None = None
        self._voice, self._rng, self._is_understood = voice, rng, is_understood
        self._town, self._judge = session.agent.town, Judge(lexicon)
        self._acts: Sequence[Act] = (Act(Move.ASK_NEED),)
        self._times_said: Counter[tuple[Command, Move | None]] = Counter()
        self._search: Search | None = None
        self._errand: Errand | None = None

    def converse(self) -> None:
        try:
            for task in self.goal:
                self._pursue(task)
            for task in self.goal:
                self._revise(task)
            self._say(Intention(self.goal[-1].domain, needed=(Signal.BYE,)))
        except GaveUpError as error:
            self.gave_up = str(error)

    @property
    def _read_back(self) -> list[Request]:
        return [act.request for act in self._acts if act.move is Move.READ_BACK and act.request]

    def _pursue(self, task: Task) -> None:
        key = task.domain.key
        self._begin(self._new_errand(task) if task.details else None)
        if task.domain.shape is Shape.SERVICE:
            assert self._errand
            opening = self._errand.intention([Act(Move.ASK_NEED)])
            self._say(replace(opening, framing=(Seek(key), *opening.framing)))
        else:
            self._search = self.searches[key] = Search(self._town, task)
        while intention := self._next(task):
            self._say(intention)
        if task.checks:
            self._begin(None)
            self._say(Intention(task.domain, (Show(),)))

    def _begin(self, errand: Errand | None) -> None:
        self._search, self._errand = None, errand
        self._times_said.clear()
        if errand:
            self.errands[errand.domain.key] = errand

    def _new_errand(self, task: Task) -> Errand:
        ends = {key: row.name for key, source in task.ends.items() if (row := self.searches[source].row)}
        details = {**task.details, **ends}
        gives = [Give(task.domain.key, *item) for item in details.items()]
        return Errand(Action.MAKE, task.domain, details, gives)

    def _next(self, task: Task) -> Intention | None:
        search, errand = self._search, self._errand if self._errand and not self._errand.is_done else None
        seeking = search.intention() if search else None
        is_ready = search is None or search.is_settled
        if errand and is_ready and (self._acts[-1].move in _MID_BOOKING or not seeking):
            return self._ordering(errand)
        if seeking and search and errand and search.is_last_choice and not task.wants_another:
            seeking = replace(seeking, optional=(Book(task.domain.key), *errand.untold))
        return seeking

    def has_heard(self, value: str) -> bool:
        return comparable(value) in self._judge.stated_so_far

    def _ordering(self, errand: Errand) -> Intention:
        if any(act.move is Move.CLOSED for act in self._acts):
            self._keep_to_hours(errand)
        errand.make_do(self._acts)
        if not (requests := self._read_back):
            return errand.intention(self._acts)
        request, *others = requests
        if others or not errand.is_about(request):
            is_other_row = (request.action, request.domain) == (errand.action, errand.domain.key)
            needed = (self._search.insist(),) if self._search and is_other_row else ()
            return Intention(errand.domain, (Signal.NO, *needed), is_correction=True)
        if errand.is_met_by(request):
            return Intention(errand.domain, (Signal.YES,))
        return errand.correction(request)

    def _keep_to_hours(self, errand: Errand) -> None:
        """Told that the venue is closed then, the user takes the nearest time at which it is open."""
        time, row = errand.domain.detail_for(Role.TIME), errand.row
        if not (time and row and DATE_KEY in errand.details):
            return
        day, at = date.fromisoformat(errand.details[DATE_KEY]), minutes(errand.details[time.key])
        times = sorted({at, *range(9 * 60, 22 * 60, 30)}, key=lambda each: (abs(each - at), each))
        moments = (OpenAt(str(day + timedelta(days)), clock(each)) for days in range(8) for each in times)
        if when := next((each for each in moments if self._town.is_open(row, each) is not False), None):
            for key, value in ((DATE_KEY, when.date), (time.key, str(when.time))):
                if value != errand.details[key]:
                    errand.alter(Give(errand.domain.key, key, value))

    def _revise(self, task: Task) -> None:
        """Changes or cancels the task's booking, if it is so minded."""
        for action in (*[Action.CHANGE] * bool(task.change), *[Action.CANCEL] * task.cancels):
            made = self.errands[task.domain.key]
            errand = Errand(action, task.domain, dict(made.details), [], made.row, made.reference)
            if action is Action.CHANGE and task.change:
                errand.alter(task.change)
            self._begin(errand)
            while not errand.is_done:
                self._say(self._ordering(errand))
                errand.is_done |= action is Action.CHANGE and errand.is_moot(self._acts)

    def _say(self, intention: Intention) -> None:
        message = self._voice.say(intention, self._rng)
        self._count(intention, message)
        search, errand, read_back = self._search, self._errand, self._read_back
        outcome = self.session.send(message.text, message.commands if self._is_understood else None)
        self._acts = outcome.reply.acts
        faults = self._judge.check(message.text, outcome.reply, self.session.bookings, outcome.written)
        if search:
            search.hear(message.commands, self._acts, self._judge.stated)
        if errand and not errand.is_done:
            errand.said(message.commands)
            errand.row = search.row if search else errand.row
        unwanted = [each for each in outcome.decision.requests if not self._accept(each, message, read_back)]
        self.turns.append(JudgedTurn(message, outcome, faults, unwanted))
        if unwanted:
            raise GaveUpError(f"{unwanted[0].domain}: unwanted {unwanted[0].action}")

    def _count(self, intention: Intention, message: Spoken) -> None:
        points = [each for each in message.commands if each in (intention.needed or intention.framing)]
        self._times_said.update(
            (each, self._acts[-1].move if isinstance(each, Signal) else None) for each in points
        )
        (point, _), times = self._times_said.most_common(1)[0]
        if times > PATIENCE or len(self.turns) >= MAX_TURNS:
            raise GaveUpError(f"{intention.domain.key}: gave up on {_topic(point)}")

    def _accept(self, request: Request, message: Spoken, read_back: Sequence[Request]) -> bool:
        """Whether the user wanted this action now: it said yes to it, or ordered just this new booking."""
        errand, search = self._errand, self._search
        if errand is None or errand.is_done or not errand.is_met_by(request):
            return False
        if read_back and Signal.YES in message.commands:
            is_wanted = True
        elif errand.action is Action.MAKE:
            is_fitting = search is None or (search.row and fits(self._town, search.row, search.task.wishes))
            is_wanted = bool(is_fitting) and any(isinstance(each, Book | Give) for each in message.commands)
        else:
            is_wanted = bool(read_back) and any(isinstance(each, Cancel) for each in message.commands)
        errand.is_done, errand.reference = True, request.reference
        return is_wanted


def _topic(command: Command) -> str:
    if isinstance(command, Signal):
        return command
    subject = getattr(command, "field", None) or getattr(command, "detail", "")
    return f"{type(command).__name__.lower()} {subject}".strip()
