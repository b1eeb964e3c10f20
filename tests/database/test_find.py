import random

import pytest

from service.database import Row, Town
from service.schema import AllOf, Anything, Between, Domain, Field, Kind, NoneOf, OneOf, Order
from service.schema.constraints import exactly, meets

RANKS = ("cheap", "moderate", "expensive")
FIELDS = (
    Field("name", Kind.NAME, "name"),
    Field("food", Kind.CHOICE, "food"),
    Field("range", Kind.CHOICE, "price range", ranks=RANKS),
    Field("stars", Kind.NUMBER, "stars"),
    Field("ramp", Kind.FLAG, "ramp"),
)
INN = Domain("inn", "inn", "inns", fields={field.key: field for field in FIELDS})
FOODS = [f"Food {letter}" for letter in "ABCDEFGHIJKL"]


def inns(count, seed=0):
    draw = random.Random(seed)
    for number in range(count):
        facts = {
            "food": tuple(draw.sample(FOODS, draw.choice([1, 1, 3]))),
            "range": (draw.choice(RANKS),),
            "stars": (draw.randint(0, 10) / 2,),
            "ramp": (draw.choice(["yes", "no", "limited"]),),
        }
        known = {key: cell for key, cell in facts.items() if draw.random() < 0.8}
        position = (52 + draw.random(), draw.random()) if number % 7 != 1 else None
        yield Row("inn", f"inn/{number}", str(number), {}, {"name": (str(number),), **known}, position)


@pytest.fixture(scope="module")
def town():
    return Town.of([INN], inns(3000))


@pytest.mark.parametrize("seed", range(60))
def test_find_agrees_with_a_look_at_every_row(town, seed):
    draw = random.Random(seed)
    choices = {
        "food": draw.choice([OneOf, NoneOf])(tuple(draw.sample(FOODS, draw.randint(1, 3)))),
        "range": draw.choice([exactly("cheap"), NoneOf(("cheap",)), Anything()]),
        "stars": draw.choice([Between(3), Between(None, 1.5), Between(2, 2), exactly(4)]),
        "ramp": exactly(draw.choice(["yes", "no"])),
    }
    wanted = dict(draw.sample(sorted(choices.items()), draw.randint(0, 4)))
    rows = town.rows("inn")
    expected = [row for row in rows if all(meets(row.facts.get(key, ()), c) for key, c in wanted.items())]
    order = draw.choice([None, Order("stars"), Order("stars", is_descending=True)])
    if order:
        sign = -1 if order.is_descending else 1
        expected.sort(key=lambda row: sign * row.facts["stars"][0] if "stars" in row.facts else 99)

    matches = town.find("inn", wanted, order)
    assert matches[:3] == expected[:3]
    assert list(matches) == expected
    assert [row in matches for row in rows[:40]] == [row in expected for row in rows[:40]]
    for key in choices:
        cells = {row.facts.get(key, ()) for row in expected}
        assert matches.distinct(key) == len({value for cell in cells for value in cell})
        assert matches.shared(key) == (len(cells) == 1 and cells != {()})


def test_ranked_choices_go_by_rank_and_not_by_spelling(town):
    assert {row.facts["range"][0] for row in town.find("inn", {"range": Between(None, "moderate")})} == {
        *RANKS[:2]
    }
    assert town.find("inn", {}, Order("range", is_descending=True))[0].facts["range"] == ("expensive",)


def test_limited_is_neither_yes_nor_no(town):
    assert {row.facts["ramp"] for row in town.find("inn", {"ramp": NoneOf(("no",))})} == {("yes",)}


@pytest.mark.parametrize(
    "wanted", [{}, {"ramp": exactly("yes")}, {"stars": exactly(1), "ramp": exactly("no")}]
)
def test_the_nearest_come_first_and_then_the_unplaced_and_the_venue_itself(town, wanted):
    here = town.row("inn/0")
    others = [row for row in town.find("inn", wanted) if row != here]
    expected = sorted(others, key=lambda row: town.distance(here, row) or 1e9)
    matches = town.find("inn", wanted, Order(near=here.key))
    assert list(matches) == expected + [here] * (here in matches)


def test_a_degree_of_latitude_is_111_kilometres(town):
    a, b = (Row("inn", "", "", {}, {}, position) for position in ((52, 0), (53, 0)))
    assert town.distance(a, b) == pytest.approx(111_195, abs=1)
    assert town.distance(a, town.row("inn/1")) is None


def test_a_value_is_found_whatever_its_case_or_type(town):
    assert (
        len(town.find("inn", {"food": exactly("FOOD a")}))
        == len(town.find("inn", {"food": exactly("Food A")}))
        > 0
    )
    assert len(town.find("inn", {"stars": exactly("4")})) == len(town.find("inn", {"stars": exactly(4)})) > 0


def test_what_the_town_lacks_finds_nothing(town):
    assert not town.find("inn", {"food": exactly("octopus")})
    assert not town.find("inn", {"colour": exactly("red")})
    assert not town.find("zoo", {})
    assert (town.row("zoo/1"), town.values("zoo", "name"), town.assign("inn", "")) == (None, (), {})


def test_values_are_commonest_first_and_gaps_are_known(town):
    counts = [len(town.find("inn", {"food": exactly(food)})) for food in town.values("inn", "food")]
    assert counts == sorted(counts, reverse=True)
    assert (town.has_gaps("inn", "food"), town.has_gaps("inn", "name")) == (True, False)


def test_all_of_finds_the_rows_that_have_every_value(town):
    both = AllOf(("Food A", "Food B"))
    expected = [row for row in town.rows("inn") if {"Food A", "Food B"} <= {*row.facts.get("food", ())}]
    assert list(town.find("inn", {"food": both})) == expected != []
    assert not town.find("inn", {"food": AllOf(("Food A", "Food Z"))})
