import json
import os
import zipfile
from pathlib import Path

import msgspec
import pytest
from typer import Typer
from typer.testing import CliRunner

from service.errors import ConciergeError
from training.data.corpus import load_corpus
from training.data.dialogue import Act, Dialogue, DomainGoal, Turn
from training.evaluation import commands
from training.evaluation.entities import entity_recall
from training.evaluation.joint_goal import joint_goal_accuracy
from training.evaluation.predictions import PredictedTurn, read_predictions
from training.evaluation.responses import portable, reference, standardise
from training.evaluation.standard import Evaluator
from training.evaluation.success import estimate_domains
from training.evaluation.venues import Venues, standard_value

app = Typer()
app.command()(commands.score)
app.command()(commands.calibrate)

NORTH = {"hotel": {"area": "north"}}
TO_ELY = {"train": {"destination": "ely", "leaveat": "10:00"}}


@pytest.fixture(scope="module")
def score(corpus):
    """Scores (reply, state) turns against one goal. The recorded dialogue books in its second turn."""

    def run(wanted, turns, requests=(), book=False):
        goal = {
            d: DomainGoal(info, requests, {"people": "2"} if book else {}, {}, {})
            for d, info in wanted.items()
        }
        recorded = tuple(
            Turn("", "", wanted, booked, (), (), (), (), "hotel") for booked in ({}, {"hotel": [{}]})
        )
        evaluator = Evaluator([Dialogue("a", goal, recorded)], corpus.database)
        return evaluator.score({"a": [PredictedTurn(*turn) for turn in turns]})

    return run


@pytest.mark.parametrize(
    ("response", "standard"),
    [
        ("[value_name] , [hotel_name] or [name2] ?", "NAME, NAME or NAME?"),
        ("[value_choice] [value_type]s , [count] [type] -s", "COUNT TYPE, COUNT TYPE"),
        ("[Price Range] -ly [entrance fee] [fee] [train_price]", "PRICE PRICE PRICE PRICE"),
        ("[value_id] [train_id] [train] [restaurant_id]", "TRAINID TRAINID TRAINID ID"),
        ("[arrive by] [value_leave] [booktime] [taxi_type] [ref]", "TIME TIME TIME TYPE REFERENCE"),
        ("a [nonsense] Name", "a name"),
    ],
)
def test_every_systems_placeholders_are_read(response, standard):
    assert standardise(response) == standard


def test_written_predictions_use_the_public_evaluators_names():
    assert portable("[count] : [name] , [name2] , [fee]") == "[choice] : [name] , [name] , [entrancefee]"
    assert portable("i can't check [words] at [leaveat]") == "i can't check  at [leaveat]"


def test_values_are_respelt_by_the_public_evaluators_list_and_by_nothing_else():
    assert standard_value("name", "Nando 's") == "nandos"
    assert standard_value("destination", "the junction") == "junction theatre"
    assert standard_value("food", "italain") == "italian"
    assert standard_value("food", "itallian") == "itallian"


def test_a_reference_replaces_each_span_once_and_skips_overlaps():
    marked = [("name", "King 's Arms"), ("count", "4"), ("stars", "4"), ("type", "Arms")]
    spans = [Act("hotel", "inform", slot, text, text) for slot, text in marked]
    assert reference("At 14: 4 like King's Arms, 4 star", spans) == "At 14: [count] like [name], [stars] star"


@pytest.mark.parametrize(
    ("wanted", "turns", "inform"),
    [
        (NORTH, [("[name]", NORTH)], 100),
        (NORTH, [("hello", NORTH)], 0),
        (NORTH, [("[name]", {"hotel": {"area": "south"}})], 0),
        (NORTH, [("[name]", {"hotel": {"type": "guest house"}})], 0),  # might be outside the north
        (NORTH, [("[name]", NORTH), ("[name]", {"hotel": {"area": "south"}})], 0),  # the last offer counts
        (NORTH, [("[name]", NORTH), ("[name]", {"hotel": {"area": "dontcare"}})], 100),  # it still stands
        (NORTH, [("[name]", NORTH, ["train"])], 0),
        ({"hotel": {"name": "milestone inn"}}, [("hello", {})], 100),
        (TO_ELY, [("hello", {})], 100),
        (TO_ELY, [("[id]", {"train": {"destination": "ely", "leave": "11 am"}})], 100),
        (TO_ELY, [("[id]", {"train": {"destination": "ely", "leaveAt": "whenever"}})], 0),
    ],
)
def test_inform(score, wanted, turns, inform):
    assert score(wanted, turns).inform == inform


def test_success_needs_every_request_and_a_reference_only_after_the_booking(score):
    assert score(NORTH, [("[name] [phone]", NORTH)], requests=("phone", "stars")).success == 100
    assert score(NORTH, [("[name] [phone]", NORTH)], requests=("phone", "address")).success == 0
    assert score(NORTH, [("[phone]", NORTH)], requests=("phone",)).success == 0
    assert score(NORTH, [("[name] [ref]", NORTH), ("bye", NORTH)], book=True).success == 0
    assert score(NORTH, [("[name]", NORTH), ("[ref]", NORTH)], book=True).success == 100
    assert score(TO_ELY, [("hello", TO_ELY)], requests=("trainid",)).inform == 0


def test_a_domain_succeeds_only_if_the_whole_dialogue_is_informed(score):
    scores = score(NORTH | {"attraction": {"area": "west"}}, [("[name]", NORTH)])
    assert (scores.domains["hotel"].inform, scores.domains["hotel"].success) == (100, 0)
    assert (scores.domains["attraction"].inform, scores.domains["taxi"].inform) == (0, None)


def test_the_active_domain_follows_the_changes_of_state():
    both = {"hotel": {"area": "north", "stars": "4"}, **TO_ELY}
    assert list(estimate_domains([{}, NORTH, both, both, both])) == [
        [],
        ["hotel"],
        ["hotel"],
        ["train"],
        ["train"],
    ]
    assert list(estimate_domains([NORTH | TO_ELY])) == [["train"]]


def test_names_match_in_part_and_other_slots_are_ignored(corpus):
    venues = Venues(corpus.database)
    assert len(venues.query("hotel", {"name": "old dovecote", "people": "2"})) == 1
    assert not venues.query("hotel", {"name": "old dovecote", "area": "north"})


def test_joint_goal_accuracy():
    unsure = {"hotel": {"area": "north", "stars": "dontcare"}}
    assert (
        joint_goal_accuracy([(NORTH, NORTH), (NORTH, unsure), (NORTH | {"taxi": {}}, NORTH), ({}, NORTH)])
        == 50
    )


def test_a_predicted_state_may_be_spelt_in_any_systems_way(score):
    wanted = {"train": {"leaveat": "09:05", "people": "2"}}
    said = [("", {"train": {"leave": "9:05", "book people": "2"}}), ("", {"train": {"leave": "9:05"}})]
    assert score(wanted, said).joint_goal_accuracy == 50


def test_entity_recall_counts_each_placeholder_once_a_turn():
    assert entity_recall([["[name]", "[area]"], []], [["[name]", "[name]", "[phone]"], ["bye"]]) == 50


def run_score(data, file, predictions):
    file.write_bytes(msgspec.json.encode(predictions))
    return CliRunner().invoke(
        app, ["score", str(file), "--data", str(data), "--json"], catch_exceptions=False
    )


def test_the_command_scores_part_of_a_split_and_prints_only_json(data, corpus, tmp_path):
    human = {
        d.id: [{"response": reference(t.system, t.system_spans)} for t in d.turns] for d in corpus.test[:5]
    }
    result = json.loads(run_score(data, tmp_path / "file.json", human).stdout)
    expected = {"inform": 100, "success": 100, "bleu": 100, "states": "gold", "dialogues": 5, "coverage": 50}
    assert {key: result[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("predictions", "problem"),
    [
        ({"tst0000": [{"response": "a", "state": {}}, {"response": "b"}]}, "states are mixed"),
        ({"TST0000.json": [{"response": "a"}]}, "no dialogue 'TST0000.json'"),
        ({"tst0000": [{"response": "a"}] * 9}, "4 system turns"),
        ({"tst0000": [{"text": "a"}]}, "not a prediction file.*response"),
        ({}, "no predicted turns"),
    ],
)
def test_a_bad_file_is_refused(data, tmp_path, predictions, problem):
    with pytest.raises(ConciergeError, match=problem):
        run_score(data, tmp_path / "file.json", predictions)


@pytest.fixture(scope="module")
def published():
    folder = Path(os.environ.get("CONCIERGE_DATA", ""))
    if not (folder / "published-predictions.zip").is_file():
        pytest.skip("needs the corpus and published-predictions.zip in CONCIERGE_DATA")
    corpus = load_corpus(folder)
    with zipfile.ZipFile(folder / "published-predictions.zip") as archive:
        yield Evaluator(corpus.test, corpus.database), archive


@pytest.mark.parametrize(
    ("system", "leaderboard"),
    [("ubar", (83.4, 70.3, 17.6)), ("hdsa", (87.9, 79.4, 20.7))],
    ids=["predicted", "gold"],
)
def test_published_systems_score_as_on_the_leaderboard(published, tmp_path, system, leaderboard):
    evaluator, archive = published
    scores = evaluator.score(read_predictions(Path(archive.extract(f"predictions/{system}.json", tmp_path))))
    assert (scores.inform, scores.success, scores.bleu) == pytest.approx(leaderboard, abs=0.5)
