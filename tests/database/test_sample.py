import re
from itertools import product

import pytest

from training.data.ontology import DAYS, VENUE_DOMAINS
from training.data.tables import open_database

AREAS = ("centre", "east", "north", "south", "west")
PRICES = ("cheap", "moderate", "expensive")


@pytest.fixture(scope="module")
def sample():
    return open_database("sample")


def unmet(database, domain, **choices):
    requests = (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))
    return [request for request in requests if not database.find(domain, request)]


def test_it_says_that_it_is_a_sample_and_offers_no_emergency_number(sample):
    assert sample.is_sample
    assert sample.domains == ("restaurant", "hotel", "attraction", "train", "taxi")


def test_every_number_is_in_a_range_that_ofcom_keeps_for_drama(sample):
    phones = [phone for domain in VENUE_DOMAINS for phone in sample.values(domain, "phone")]
    assert len(phones) == len(set(phones)) > 200
    assert all(re.fullmatch(r"01632960\d{3}", phone) for phone in phones)
    assert re.fullmatch(r"07700900\d{3}", sample.fleet.phone())


def test_common_requests_find_something(sample):
    foods = ("british", "chinese", "indian", "italian")
    assert not unmet(sample, "restaurant", food=foods, area=AREAS, pricerange=PRICES)
    assert not unmet(sample, "restaurant", food=("french", "japanese", "mexican", "thai"), area=AREAS)
    assert not unmet(sample, "hotel", type=("hotel", "guesthouse"), area=AREAS, pricerange=PRICES)
    assert not unmet(sample, "hotel", area=AREAS, stars=("3", "4"), parking=["yes"], internet=["yes"])
    assert not unmet(sample, "attraction", type=("museum", "college", "park", "swimmingpool"), area=AREAS)


def test_trains_run_both_ways_every_day(sample):
    stations = set(sample.values("train", "destination")) - {"cambridge"}
    assert len(stations) == 12
    assert not unmet(
        sample, "train", departure=["cambridge"], destination=stations, day=DAYS, leaveat=["21:00"]
    )
    assert not unmet(
        sample, "train", departure=stations, destination=["cambridge"], day=DAYS, arriveby=["09:00"]
    )


def test_a_train_as_its_route_describes_it(sample):
    query = {"destination": "london kings cross", "day": "sunday", "leaveat": "23:00"}
    facts = sample.find("train", query)[0].facts
    stated = [facts[slot] for slot in ("leaveat", "arriveby", "duration", "price")]
    assert stated == ["23:15", "00:04", "49 minutes", "20.80 pounds"]


@pytest.mark.parametrize(
    ("domain", "slot"), [("restaurant", "phone"), ("hotel", "parking"), ("attraction", "fee")]
)
def test_some_values_are_unknown(sample, domain, slot):
    assert any(slot not in row.facts for row in sample.find(domain, {}))
