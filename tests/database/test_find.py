import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from training.data.tables import Database
from training.data.tables.fields import read_facts
from training.data.tables.reader import make_rows

RESTAURANTS = [
    {
        "name": "Jade Lantern",
        "food": "chinese",
        "area": "north",
        "pricerange": "cheap",
        "phone": "01632960001",
    },
    {"name": "paper crane", "food": "chinese", "area": "south", "pricerange": "cheap"},
    {"name": "nonna pia's", "food": "italian", "area": "north", "pricerange": "?", "phone": "01632960002"},
]


def names(matches):
    return [row.facts["name"] for row in matches]


def departures(matches):
    return [row.facts["leaveat"] for row in matches]


def timetable(records):
    rows = make_rows("train", ((record, read_facts("train", record)) for record in records))
    return Database("test", {"train": rows}, None)


@pytest.mark.parametrize(
    ("constraints", "expected"),
    [
        ({}, ["jade lantern", "paper crane", "nonna pia's"]),
        ({"food": "chinese"}, ["jade lantern", "paper crane"]),
        ({"food": "Chinese", "area": "north"}, ["jade lantern"]),
        ({"food": "dontcare", "area": "north"}, ["jade lantern", "nonna pia's"]),
        ({"area": "south", "people": "2", "day": "friday", "time": "18:00"}, ["paper crane"]),
        ({"name": "nonna pia\u2019s"}, ["nonna pia's"]),
        ({"food": "italian", "pricerange": "cheap"}, []),
        ({"food": "martian"}, []),
        ({"food": "martian", "area": "moon"}, []),
        ({"pricerange": "?"}, []),
        ({"stars": "4"}, []),
    ],
)
def test_find_meets_every_constraint(town, constraints, expected):
    assert names(town(restaurant=RESTAURANTS).find("restaurant", constraints)) == expected


@pytest.mark.parametrize("domain", ["hotel", "train", "taxi"])
def test_an_absent_domain_has_nothing(town, domain):
    database = town(restaurant=RESTAURANTS, hotel=[])
    matches = database.find(domain, {})
    assert database.domains == ("restaurant",)
    assert database.fleet is None
    assert database.values(domain, "name") == ()
    assert (list(matches), matches.distinct("name"), matches.shared("name")) == ([], 0, None)


def test_matches_are_a_sequence(town):
    database = town(restaurant=RESTAURANTS)
    jade, crane, nonna = database.find("restaurant", {})
    north = database.find("restaurant", {"area": "north"})
    assert (len(north), north[0], north[-1], north[1:]) == (2, jade, nonna, [nonna])
    assert [row in north for row in (jade, crane, nonna, None)] == [True, False, True, False]
    assert north.index(nonna) == 1
    assert len({jade, crane, north[0]}) == 2
    with pytest.raises(IndexError):
        north[2]


def test_an_unknown_value_is_neither_counted_nor_shared(town):
    database = town(restaurant=RESTAURANTS)
    north = database.find("restaurant", {"area": "north"})
    assert (north.distinct("food"), north.shared("food")) == (2, None)
    assert (north.distinct("area"), north.shared("area")) == (1, "north")
    assert (north.distinct("pricerange"), north.shared("pricerange")) == (1, None)
    everything = database.find("restaurant", {})
    assert (everything.distinct("pricerange"), everything.shared("pricerange")) == (1, None)
    assert database.values("restaurant", "pricerange") == ("cheap",)


def test_hotels_are_offered_before_guesthouses(town):
    kinds = {"avon": "guesthouse", "brook": "hotel", "cam": "?", "dee": "hotel"}
    database = town(hotel=[{"name": name, "type": kind} for name, kind in kinds.items()])
    assert names(database.find("hotel", {})) == ["brook", "dee", "avon", "cam"]


def test_a_key_survives_other_rows_coming_and_going(town):
    key = town(restaurant=RESTAURANTS).find("restaurant", {"name": "paper crane"})[0].key
    assert town(restaurant=RESTAURANTS[1:]).row(key).record == RESTAURANTS[1]
    assert town(restaurant=RESTAURANTS[2:]).row(key) is None


def test_branches_of_a_chain_keep_their_own_keys(town):
    database = town(restaurant=[{"name": "pronto", "area": "east"}, {"name": "pronto", "area": "west"}])
    branches = database.find("restaurant", {"name": "pronto"})
    assert [database.row(row.key).facts["area"] for row in branches] == ["east", "west"]


def test_a_train_id_alone_is_not_a_key(town, train):
    database = town(train=[train("09:00", "09:17"), train("09:00", "09:28", day="saturday")])
    trains = database.find("train", {"trainid": "TR1"})
    assert [database.row(row.key).facts["day"] for row in trains] == ["monday", "saturday"]


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ({}, ["07:00", "08:00", "08:30", "23:50", "23:59"]),
        ({"leaveat": "08:30"}, ["08:30", "23:50", "23:59"]),
        ({"leaveat": "8:01"}, ["08:30", "23:50", "23:59"]),
        ({"arriveby": "10:00"}, ["08:00", "08:30", "07:00"]),
        ({"arriveby": "09:59"}, ["08:30", "07:00"]),
        ({"arriveby": "10:00", "leaveat": "dontcare"}, ["08:00", "08:30", "07:00"]),
        ({"leaveat": "07:30", "arriveby": "10:00"}, ["08:00", "08:30"]),
        ({"arriveby": "01:30"}, []),
        ({"leaveat": "23:00", "arriveby": "24:10"}, ["23:50"]),
        ({"leaveat": "soon"}, []),
        ({"arriveby": "25:00"}, []),
        ({"leaveat": "07:00", "arriveby": "10:60"}, []),
    ],
)
def test_train_times_are_bounds_and_after_midnight_is_never_early(town, train, times, expected):
    runs = ["23:59 01:27", "08:00 10:00", "23:50 24:07", "07:00 07:30", "08:30 09:00"]
    database = town(train=[train(*run.split()) for run in runs])
    assert departures(database.find("train", times)) == expected


def clock(minutes):
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


MINUTES = st.integers(0, 47).map(lambda half_hours: half_hours * 30)
DAY = st.sampled_from(["monday", "friday"])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    runs=st.lists(st.tuples(DAY, MINUTES, st.sampled_from([30, 90, 600])), min_size=1, max_size=12),
    day=DAY,
    leave=st.none() | MINUTES,
    arrive=st.none() | MINUTES,
)
def test_the_index_agrees_with_a_scan(train, runs, day, leave, arrive):
    database = timetable(train(clock(at), clock(at + takes), day=on) for on, at, takes in runs)
    times = {slot: clock(at) for slot, at in [("leaveat", leave), ("arriveby", arrive)] if at is not None}
    expected = sorted(
        (at, at + takes)
        for on, at, takes in runs
        if on == day and at >= (leave or 0) and (arrive is None or at + takes <= arrive)
    )
    if times.keys() == {"arriveby"}:
        expected.sort(key=lambda run: run[::-1], reverse=True)
    found = database.find("train", {"day": day, **times})
    assert [(row.facts["leaveat"], row.facts["arriveby"]) for row in found] == [
        (clock(leaves), clock(arrives)) for leaves, arrives in expected
    ]


@pytest.mark.parametrize("slot", ["leaveat", "arriveby"])
def test_a_broad_query_costs_far_less_than_one_pass_over_its_rows(train, slot):
    database = timetable(train(clock(number), clock(number + 20)) for number in range(20_000))

    def seconds(work):
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    queries = [{slot: clock(noon)} for noon in range(720, 740)]
    lookup = min(seconds(lambda query=query: database.find("train", query)[0]) for query in queries)
    scan = seconds(lambda: [row.facts[slot] for row in database.find("train", {})])
    assert lookup < scan / 20
