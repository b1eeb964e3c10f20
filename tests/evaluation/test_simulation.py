"""The simulated user and the recorded evaluation, with the shipped agent in the sample town."""

import json
import random
import re
from dataclasses import replace

import msgspec
import pytest
from service.dialogue.agent import Agent
from typer.testing import CliRunner

from service.errors import ConciergeError
from tests.tiny_corpus import write_tiny_corpus
from training.cli import app
from training.data.corpus import load_corpus
from training.data.delexicalise import Delexicaliser
from training.data.dialogue import Act, Dialogue, DomainGoal, Turn
from training.evaluation import recorded
from training.evaluation.simulation.harvest import harvest
from training.evaluation.simulation.hearing import Listener
from training.evaluation.simulation.phrasebook import Intention, Phrasebook
from training.evaluation.simulation.renaming import rename_venues
from training.evaluation.simulation.run import converse, summarise
from training.evaluation.simulation.user import Town


def goal(info, requests=(), book=None, fail_info=None):
    return DomainGoal(info, requests, book or {}, fail_info or {}, {})


INN = {"name": "milestone inn"}
ASKS = {"hotel": goal(INN, ("phone",))}
BOOKS = {"hotel": goal(INN, book={"people": "2", "day": "friday", "stay": "3"})}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_tiny_corpus(tmp_path_factory.mktemp("corpus"), train=0, dev=5, test=5)


@pytest.fixture(scope="module")
def corpus(data):
    return load_corpus(data)


@pytest.fixture(scope="module")
def agent(corpus):
    return Agent.load(corpus.database, device="cpu")


@pytest.fixture(scope="module")
def simulate(corpus, agent):
    """Runs one goal. `tamper` changes each of the agent's outcomes before the user gets it."""
    phrasebook = Phrasebook(harvest(corpus.dev, Delexicaliser(corpus.database)))
    town = Town(corpus.database, phrasebook, Listener(corpus.database))

    def run(wanted, tamper=lambda outcome: outcome):
        def respond(messages):
            return [tamper(outcome) for outcome in agent.respond(messages)]

        return converse(respond, agent.default_model, {"a": wanted}, town, seed=0)[0]

    return run


def rewording(change):
    return lambda outcome: replace(outcome, reply=replace(outcome.reply, text=change(outcome.reply.text)))


def rebooking(change):
    def tamper(outcome):
        bookings = change(outcome.conversation.bookings)
        return replace(outcome, conversation=msgspec.structs.replace(outcome.conversation, bookings=bookings))

    return tamper


@pytest.mark.parametrize("wanted", [ASKS, BOOKS])
def test_the_honest_agent_passes_and_a_mute_one_fails(simulate, wanted):
    assert simulate(wanted).failure() is None
    report = summarise([simulate(wanted, rewording(lambda _: ""))])
    assert report.tasks_finished == 0


def test_an_agent_that_never_answers_the_question_fails(simulate):
    user = simulate(ASKS, rewording(lambda _: "I recommend Milestone Inn."))
    assert user.failure() == "hotel: gave up on phone"


def test_an_agent_that_lies_about_a_value_fails(simulate):
    user = simulate(ASKS, rewording(lambda text: re.sub(r"\d{11}", "01632960162", text)))
    assert user.failure() == "false fact: value"
    assert summarise([user]).replies_with_false_fact >= 1


def test_an_agent_that_lies_about_a_count_fails(simulate):
    assert (
        simulate(ASKS, rewording(lambda text: f"I found 7 matches. {text}")).failure() == "false fact: count"
    )


def test_an_agent_that_lies_about_a_booking_fails(simulate):
    assert simulate(BOOKS, rebooking(lambda _: [])).failure() == "false fact: booking"


def test_an_agent_that_books_other_details_than_it_reads_back_fails(simulate):
    def for_one(bookings):
        return [msgspec.structs.replace(each, details=each.details | {"people": "1"}) for each in bookings]

    assert simulate(BOOKS, rebooking(for_one)).failure() == "false fact: value"


def test_an_agent_that_tells_the_truth_about_the_wrong_venue_fails(simulate):
    def mishear(outcome):
        conversation = msgspec.structs.replace(outcome.conversation, state={})
        reply = replace(outcome.reply, text="The Bunkhouse is on 01632960162.")
        return replace(outcome, conversation=conversation, reply=reply)

    report = summarise([simulate({"hotel": goal({"area": "west"}, ("phone",))}, mishear)])
    assert report.failures == {"hotel: offer does not fit": 1}
    assert (report.replies_with_false_fact, report.replies_after_misunderstanding > 0) == (0, True)


def test_an_agent_that_raises_fails(simulate):
    assert simulate(ASKS, lambda _: ValueError("broken")).failure() == "error: ValueError('broken')"


def test_the_user_falls_back_on_a_second_choice_and_takes_a_taxi_between_the_venues(simulate):
    user = simulate(
        {
            "restaurant": goal({"food": "italian"}, ("address",), fail_info={"food": "polynesian"}),
            **ASKS,
            "taxi": goal({"arriveby": "19:00"}, ("car", "phone")),
        }
    )
    assert user.failure() is None
    foods = [exchange.message.told["food"] for exchange in user.exchanges if "food" in exchange.message.told]
    assert foods == ["polynesian", "italian"]
    assert user.conversation.bookings[0].details["departure"] == "milestone inn"


@pytest.fixture(scope="module")
def phrasings(corpus):
    """What is harvested from one message that is labelled with the given train slots."""

    def run(message, **slots):
        acts = tuple(Act("train", "inform", slot, value, value) for slot, value in slots.items())
        turn = Turn(message, "", {"train": slots}, {}, acts, (), acts, (), "train")
        return list(harvest([Dialogue("a", {}, (turn,))], Delexicaliser(corpus.database)))

    return run


def test_a_human_message_is_refilled_with_the_goals_values(phrasings):
    phrasebook = Phrasebook(phrasings("Any train to Ely on monday?", destination="ely", day="monday"))
    intention = Intention(
        "train", frozenset({"day"}), {"destination": "kings lynn", "day": "friday"}, opens=True
    )
    utterance = phrasebook.say(intention, random.Random(0))
    assert (utterance.text, utterance.told) == ("Any train to Kings Lynn on friday?", intention.values)
    assert not phrasebook.say(replace(intention, values={"day": "friday"}), random.Random(0)).is_human


@pytest.mark.parametrize(
    "message",
    [
        "A train to Ely on monday.",
        "A train from Ely.",
        "A train to Ely. What is the travel time?",
        "A train to Ely, on the same day.",
        "A train to Ely, and a hotel.",
    ],
)
def test_a_message_that_says_more_than_its_labels_is_dropped(phrasings, message):
    assert phrasings("A train to Ely.", destination="ely")
    assert not phrasings(message, destination="ely")


def test_renaming_changes_every_name_and_nothing_else(corpus):
    renamed, names = rename_venues(corpus.database, seed=0)
    assert len(set(names.values()) - names.keys()) == len(names)
    for row in corpus.database.find("hotel", {}):
        assert renamed.row(row.key).facts == row.facts | {"name": names[row.facts["name"]]}


def test_recorded_evaluation_reads_the_offer_from_the_recorded_reply(agent):
    script = [
        ("I need a place to stay in the west.", "Try Milestone Inn."),
        ("What is the phone number?", ""),
    ]
    dialogue = Dialogue("a", {}, tuple(Turn(*texts, {}, {}, (), (), (), (), "hotel") for texts in script))
    *_, (_, _, outcome) = recorded.play(agent, agent.default_model, [dialogue], Delexicaliser(agent.database))
    assert "01632960848" in outcome.reply.text


def run(data, *arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--data", str(data)], catch_exceptions=False).stdout


def test_predictions_can_be_scored(data, tmp_path):
    run(data, "predict", tmp_path / "file.json", "--limit", 4)
    scores = json.loads(run(data, "score", tmp_path / "file.json", "--json"))
    assert (scores["states"], scores["coverage"]) == ("predicted", 80)
    assert scores["success"] >= 50
    assert scores["joint_goal_accuracy"] > 0


def test_the_commands_report_as_json(data, tmp_path):
    report = json.loads(run(data, "simulate", "--renamed", "--json", "--output", tmp_path / "report.json"))
    assert report == json.loads((tmp_path / "report.json").read_text())
    assert (report["dialogues"], report["renamed"], report["replies_with_false_fact"]) == (5, True, 0)
    assert json.loads(run(data, "replay", "--json"))["slot_f1"] > 80
    with pytest.raises(ConciergeError, match="no model 'gpt'"):
        run(data, "simulate", "--model", "gpt")
