"""A conversation in commands and acts, with no model: of a plan's endings, the first is taken."""

from dataclasses import replace
from datetime import datetime
from functools import cache

from msgspec.structs import replace as with_

from service.database import load_town
from service.dialogue.commands import Book, Constrain, Give
from service.dialogue.policy import decide, report
from service.dialogue.remember import remember
from service.dialogue.situation import Situation
from service.dialogue.state import History, State
from service.dialogue.update import update
from service.schema.constraints import exactly
from service.wording import TEMPLATES, Brief, Writer

NOW = datetime(2027, 5, 3, 9, 0)  # a Monday
FRIDAY, SATURDAY = "2027-05-07", "2027-05-08"


@cache
def sample_town():
    return load_town("sample")


def want(domain, **values):
    return [Constrain(domain, field, exactly(value)) for field, value in values.items()]


def give(domain, **details):
    return [Give(domain, detail, value) for detail, value in details.items()]


def table(name="forno rosso", **details):
    details = {"people": "2", "date": FRIDAY, "time": "18:00"} | details
    given = {key: value for key, value in details.items() if value}
    return [Book("restaurant"), *want("restaurant", name=name), *give("restaurant", **given)]


ROUTE = want("train", departure="ely", destination="cambridge", day=FRIDAY)
OTHER_TABLE = table("jade lantern", people="4", date=SATURDAY, time="19:00")
ROOM = [
    Book("hotel"),
    *want("hotel", name="milestone inn"),
    *give("hotel", people="2", date=FRIDAY, stay="2"),
]


class Talk:
    def __init__(self, town=None, bookings=None, **options):
        """Two that are given the same `bookings` are sessions of one owner."""
        self.bookings = {} if bookings is None else bookings
        self.situation = Situation(town or sample_town(), NOW, self.bookings, **options)
        self.state = State()

    def say(self, *commands, choose=lambda endings: endings[0]):
        flat = [
            each for command in commands for each in (command if isinstance(command, list) else [command])
        ]
        self.update = update(self.state, flat, self.situation)
        return self._reply(decide(self.update, self.situation), choose)

    def answer(self, *answered):
        """The operator answers in time for this turn's reply."""
        return self._reply(report(self.update, self.decision.requests, answered, self.situation))

    def _reply(self, decision, choose=lambda endings: endings[0]):
        self.decision = decision
        self.bookings.update((booking.reference, booking) for booking in decision.written)
        acts = [act for plan in decision.plans for act in (*plan.owed, *choose(plan.endings))]
        self.acts = [
            with_(act, fields=act.fields or act.extras[: act.move.is_question], extras=()) for act in acts
        ]
        self.state = remember(decision.state, self.acts, self.situation.town)
        return " ".join(act.move for act in self.acts)

    @property
    def text(self):
        """The last reply, as the templates word it."""
        brief = Brief(TEMPLATES, self.decision.plans, "", History(), NOW.date())
        return Writer({}, "cpu").word(self.situation.town, [brief])[0].text

    def move_to(self, town):
        self.situation = replace(self.situation, town=town)

    def act(self, move):
        return next(act for act in self.acts if act.move == move)

    def rows(self, move):
        return [self.situation.row(key) for key in self.act(move).rows]

    @property
    def pending(self):
        (request,) = self.state.pending
        return request

    @property
    def standing(self):
        return [(each.name, *each.details.values()) for each in self.bookings.values() if each.stands]
