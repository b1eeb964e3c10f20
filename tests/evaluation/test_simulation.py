"""The simulated user finishes with an agent that understands it, and fails one that goes wrong."""

from dataclasses import replace
from datetime import datetime
from random import Random
from types import SimpleNamespace

import pytest

from service.agent.session import Session
from service.dialogue.commands import Ask, Book, Cancel, Constrain, Give, Show, Signal, Sort
from service.schema import Between, NoneOf, OneOf
from service.schema.constraints import exactly
from tests.booking.towns import small_town
from training.evaluation.simulation.goal import Task, matching
from training.evaluation.simulation.intention import Spoken
from training.evaluation.simulation.mentions import Lexicon
from training.evaluation.simulation.run import converse, demanding_users, summarise
from training.evaluation.simulation.user import User
from training.evaluation.simulation.verdict import failure

NOW = datetime(2027, 3, 9, 8)
ROOM = {"people": "2", "date": "2027-03-12", "stay": "3"}
INN = {"name": exactly("milestone inn")}


class FrankVoice:
    """Says at once all that is needed, with every detail of a booking, and leaves nothing to chance."""

    def say(self, intention, rng):
        commands = [*intention.framing, *intention.needed]
        if any(isinstance(each, Book | Give) for each in commands):
            commands += [
                each for each in intention.optional if isinstance(each, Give) and each not in commands
            ]
        return Spoken(str(commands), tuple(commands))


@pytest.fixture(scope="module")
def pursue(town, understanding_agent):
    """Runs one goal. `misread` alters each command that the agent gets, and `reword` each reply's text."""
    agent, lexicon = replace(understanding_agent, fixed_now=NOW), Lexicon(town)

    def run(*tasks, misread=lambda command: command, reword=lambda text: text):
        def respond(messages):
            commands = [each for each in map(misread, messages[0].commands) if each] or [Signal.REMARK]
            (outcome,) = agent.respond([replace(messages[0], commands=commands)])
            return [replace(outcome, reply=replace(outcome.reply, text=reword(outcome.reply.text)))]

        session = Session(SimpleNamespace(town=town, respond=respond), "templates")
        user = User(tasks, session, FrankVoice(), lexicon, Random(0), is_understood=True)
        user.converse()
        return user

    return run


@pytest.fixture(scope="module")
def hotel(town):
    return lambda *arguments, **options: Task(town.schema["hotel"], *arguments, **options)


def once(wrong, right):
    """Misreads the first `right` as `wrong`."""
    left = [wrong]
    return lambda command: left.pop() if command == right and left else command


@pytest.mark.parametrize("split", ["dev", "test"])
def test_drawn_goals_can_all_be_reached(town, understanding_agent, split):
    users = converse(
        understanding_agent, "templates", demanding_users(town, split, 60, 0), is_understood=True
    )
    report = summarise(users)
    assert report.failures == {}
    tasks = [task for user in users for task in user.goal]
    assert {NoneOf, OneOf, Between} <= {type(wish) for task in tasks for wish in task.wishes.values()}
    for twist in ("unheld", "checks", "change", "cancels"):
        assert any(getattr(task, twist) for task in tasks), twist


def test_it_makes_do_where_a_venue_has_no_room(understanding_agent):
    crowd = demanding_users(town := small_town(), "dev", 40, 0)
    users = converse(replace(understanding_agent, town=town), "templates", crowd, is_understood=True)
    assert summarise(users).failures == {}
    assert any(act.move == "no_room" for user in users for e in user.turns for act in e.outcome.reply.acts)


def test_a_wrong_read_back_is_corrected_before_the_yes(pursue, hotel):
    user = pursue(
        hotel(INN, details=ROOM, change=Give("hotel", "people", "4")),
        misread=once(Give("hotel", "people", "7"), Give("hotel", "people", "4")),
    )
    assert failure(user) is None
    assert (Signal.NO, Give("hotel", "people", "4")) in [each.message.commands for each in user.turns]
    assert [booking.details["people"] for booking in user.session.bookings.values()] == ["4"]


def test_a_change_and_a_cancellation_are_followed_through(pursue, hotel):
    user = pursue(hotel(INN, details=ROOM, change=Give("hotel", "stay", "4"), cancels=True))
    (booking,) = user.session.bookings.values()
    assert (failure(user), booking.details["stay"], booking.status) == (None, "4", "cancelled")


def test_a_booking_made_at_once_with_a_misread_detail_is_unwanted(pursue, hotel):
    user = pursue(
        hotel(INN, details=ROOM), misread=once(Give("hotel", "stay", "9"), Give("hotel", "stay", "3"))
    )
    assert (failure(user), summarise([user]).unwanted_actions) == ("hotel: unwanted make", 1)


def test_a_farewell_that_is_taken_for_consent_is_unwanted(pursue, hotel):
    user = pursue(
        hotel(INN, details=ROOM, checks=True),
        misread=lambda command: {Show(): Cancel(), Signal.BYE: Signal.YES}.get(command, command),
    )
    assert failure(user) == "hotel: unwanted cancel"


def test_a_reversed_wish_is_said_again(pursue, hotel):
    wish = Constrain("hotel", "area", NoneOf(("north",)))
    user = pursue(
        hotel({"area": wish.constraint}), misread=once(Constrain("hotel", "area", exactly("north")), wish)
    )
    assert failure(user) is None
    assert sum(wish in turn.message.commands for turn in user.turns) == 2


def test_a_wish_that_is_never_taken_in_is_said_three_times(pursue, hotel):
    wish = Constrain("hotel", "parking", exactly("yes"))
    task = hotel({"area": exactly("north"), "parking": wish.constraint})
    user = pursue(task, misread=lambda command: None if command == wish else command)
    assert failure(user) == "hotel: gave up on constrain parking"
    assert sum(wish in turn.message.commands for turn in user.turns) == 3


def test_the_best_is_judged_by_the_rows(pursue, hotel):
    task = hotel({"area": exactly("north")}, sort=Sort("hotel", "stars", True))
    assert failure(pursue(task)) is None
    assert failure(pursue(task, misread=lambda command: None if isinstance(command, Sort) else command))


def test_an_answer_counts_only_if_the_text_gives_it(pursue, hotel):
    task = hotel(INN, ("phone",))
    assert failure(pursue(task)) is None
    assert (
        failure(pursue(task, reword=lambda text: text.replace("01632960848", "a secret")))
        == "hotel: gave up on ask phone"
    )
    assert failure(pursue(task, reword=lambda text: text.replace("960848", "960849"))) == "false fact: value"
    assert failure(pursue(task, misread=lambda command: None if isinstance(command, Ask) else command))
    assert failure(pursue(task, reword=lambda text: "Hello."))


def test_it_falls_back_on_a_second_choice_and_rides_between_its_venues(pursue, hotel, town):
    user = pursue(
        hotel(INN, details=ROOM),
        Task(town.schema["restaurant"], {"food": exactly("italian")}, first_try={"food": exactly("martian")}),
        Task(
            town.schema["taxi"],
            details={"leaveat": "18:00"},
            ends={"departure": "hotel", "destination": "restaurant"},
        ),
    )
    room, ride = user.session.bookings.values()
    assert failure(user) is None
    assert any("no martian" in turn.outcome.reply.text for turn in user.turns)
    assert (ride.details["departure"], ride.details["destination"]) == (
        room.name,
        user.searches["restaurant"].row.name,
    )


def test_its_own_search_agrees_with_the_towns(town):
    for goal in demanding_users(town, "dev", 80, 1).goals:
        for task in (task for task in goal if task.wishes):
            found = matching(town, task.domain, task.wishes)
            assert found
            assert set(found) == set(town.find(task.domain.key, task.wishes))
