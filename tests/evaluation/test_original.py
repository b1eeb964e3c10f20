import math

import pytest

from training.data.dialogue import Dialogue, DomainGoal, Turn
from training.data.tables import Database, Row
from training.evaluation.original import original_bleu, score_original

HOTELS = {"a": ("north", "cheap"), "b": ("north", "expensive"), "c": ("south", "cheap")}
DATABASE = Database(
    {
        "hotel": [Row(key, {}, {"area": area, "pricerange": price}) for key, (area, price) in HOTELS.items()],
        "train": [Row(day, {}, {"day": day}) for day in ("monday", "friday")],
    },
    None,
)
A, NORTH, SOUTH = {"area": "north", "pricerange": "cheap"}, {"area": "north"}, {"area": "south"}


def score(domain, wanted, turns, requests=(), book=False, about=None, copies=1):
    """Turns are (state, reply). The recorded dialogue books in its second turn."""
    goal = {domain: DomainGoal(wanted, requests, {"people": "2"} if book else {}, {}, {})}
    recorded = tuple(
        Turn("", "", {domain: state}, {domain: [{}]} if index else {}, (), (), (), (), about or domain)
        for index, (state, _) in enumerate(turns)
    )
    dialogues = [Dialogue(str(number), goal, recorded) for number in range(copies)]
    replies = {dialogue.id: [reply.split() for _, reply in turns] for dialogue in dialogues}
    return score_original(dialogues, DATABASE, replies, replies)


@pytest.mark.parametrize(
    ("turns", "inform"),
    [
        ([(A, "try [name]")], 100),
        ([(A, "there are [count]")], 0),
        ([(SOUTH, "[name]")], 0),
        ([(SOUTH, "[name]"), (A, "[name2]")], 100),
        ([(A, "[name]"), (NORTH, "[name]")], 100),  # the wider result still holds it
        ([(A, "[name]"), ({"area": "east"}, "[name]")], 100),  # an empty result changes nothing
        ([(A, "[name]"), (SOUTH, "[name]")], 0),
        ([(A, "[trainid]")], 100),
    ],
)
def test_the_venue_that_is_kept_must_fit_the_goal(turns, inform):
    assert score("hotel", A, turns).inform == inform


def test_one_of_two_venues_is_drawn_half_the_time_and_the_same_way_each_time():
    first, second = (score("hotel", A, [(NORTH, "[name]")], copies=100) for _ in range(2))
    assert first == second
    assert first.inform == pytest.approx(50, abs=4)


def test_a_name_counts_only_in_its_own_domain():
    assert score("hotel", A, [(A, "[name]")], about="restaurant").inform == 0


def test_automatic_passes():
    assert score("hotel", {"name": "a"}, [({}, "hello")]).inform == 100
    assert score("taxi", {}, [({}, "hello")]).inform == 100
    assert score("train", {"day": "monday"}, [({}, "hello")]).inform == 100
    assert score("train", {"day": "monday"}, [({}, "hello")], requests=("trainid",)).inform == 0
    assert score("train", {"day": "monday"}, [({"day": "friday"}, "[trainid]")]).inform == 0


@pytest.mark.parametrize(
    ("replies", "success"),
    [
        (("[name] [phone]", "[reference]"), 100),
        (("[name]", "[reference]"), 0),
        (("[name] [phone] [reference]", "bye"), 0),  # before the booking
        (("[phone]", "[reference]"), 0),  # not informed
    ],
)
def test_success_needs_inform_and_each_request_that_counts(replies, success):
    turns = [(A, reply) for reply in replies]
    assert score("hotel", A, turns, requests=("phone", "parking"), book=True).success == success


def test_bleu_counts_the_start_and_the_end():
    # _GO a b c _EOS against _GO a b c d _EOS: 5/5, 3/4, 2/3 and 1/2, with 5 tokens for 6.
    expected = 100 * math.exp(1 - 6 / 5) * (3 / 4 * 2 / 3 * 1 / 2) ** 0.25
    assert original_bleu([["a", "b", "c"]], [["a", "b", "c", "d"]]) == round(expected, 2)


def test_bleu_merges_the_placeholders_that_the_original_does_not_tell_apart():
    assert original_bleu([["[leaveat]", "for", "2"]], [["[arriveby]", "for", "[people]"]]) == 100
    assert original_bleu([["[phone]", "for", "2"]], [["[address]", "for", "2"]]) == 0
