"""The words in which the simulated users speak."""

import tomllib
from datetime import date
from importlib.resources import files
from random import Random

import pytest

from service.dialogue.commands import Constrain, Seek
from service.schema.constraints import exactly
from training.data.delexicalise import Delexicaliser
from training.data.dialogue import Act, Dialogue, Turn
from training.evaluation.simulation.harvest import harvest
from training.evaluation.simulation.human_voice import HumanVoice
from training.evaluation.simulation.intention import Intention
from training.evaluation.simulation.phrasings import Phrasings, date_blanks, date_keys, time_blanks
from training.evaluation.simulation.renaming import rename_venues
from training.evaluation.simulation.written_voice import WrittenVoice

TODAY = date(2027, 3, 9)


@pytest.fixture(scope="module")
def harvested(corpus):
    """What is harvested from one message that is labelled with the given train slots."""

    def run(message, **slots):
        acts = tuple(Act("train", "inform", slot, value, value) for slot, value in slots.items())
        turn = Turn(message, "", {"train": slots}, {}, acts, (), acts, (), "train")
        return list(harvest([Dialogue("a", {}, (turn,))], Delexicaliser(corpus.database)))

    return run


def test_a_human_message_is_refilled_if_the_user_means_all_of_it(harvested, town):
    fallback = WrittenVoice(town, TODAY, Phrasings("dev"), is_plain=True)
    voice = HumanVoice(
        town, harvested("Any train to Ely on monday?", destination="ely", day="monday"), fallback
    )
    day, place = (
        Constrain("train", "day", exactly("2027-03-12")),
        Constrain("train", "destination", exactly("kings lynn")),
    )
    said = voice.say(Intention(town.schema["train"], (Seek("train"),), (day,), (place,)), Random(0))
    assert (said.text, set(said.commands)) == (
        "Any train to Kings Lynn on friday?",
        {Seek("train"), day, place},
    )
    said = voice.say(Intention(town.schema["train"], (Seek("train"),), (day,)), Random(0))
    assert (said.text, said.is_human) == ("I need a train on Friday.", False)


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
def test_a_message_that_says_more_than_its_labels_is_dropped(harvested, message):
    assert harvested("A train to Ely.", destination="ely")
    assert not harvested(message, destination="ely")


def sentences(table):
    for value in table.values():
        yield from sentences(value) if isinstance(value, dict) else value


def test_the_halves_share_only_bare_forms():
    folder = files("training.evaluation.simulation") / "written"
    dev, test = (
        set(sentences(tomllib.loads((folder / f"{half}.toml").read_text("utf-8"))))
        for half in ("dev", "test")
    )
    assert len(dev & test) < 0.05 * len(test)


def test_a_date_is_put_only_in_ways_that_are_true_of_it():
    assert date_keys(date(2027, 3, 10), TODAY) == ["date.tomorrow", "date.weekday"]
    assert date_keys(date(2027, 3, 16), TODAY) == ["date.in_a_week", "date.day_of_month", "date.any"]
    blanks = [date_blanks(date(2027, 3, 22), TODAY, locale) for locale in ("en_GB", "en_US")]
    assert [(each["nth"], each["figures"]) for each in blanks] == [("22nd", "22/03"), ("22nd", "3/22")]
    assert "quarter to {next} {part}".format(**time_blanks("12:45")) == "quarter to one in the afternoon"


def test_no_table_holds_what_is_drawn_as_unheld(town):
    drawn = {Phrasings("dev").unheld(town.schema["hotel"], False, Random(seed)).words for seed in range(30)}
    assert "with a swimming pool" in drawn
    assert not any("pets" in words for words in drawn)


def test_renaming_changes_every_name_and_nothing_else(town):
    renamed, names = rename_venues(town, seed=0)
    assert len(set(names.values()) - names.keys()) == len(names)
    for row in town.rows("hotel"):
        assert renamed.row(row.key).facts == {**row.facts, "name": (names[row.name],)}
