"""Folders of `*_db.json` files, and the sample town. Stored sessions hold their keys and their values."""

import hashlib
import re

import pytest

from service.errors import ConciergeError
from service.schema import Between, Kind, OpenAt
from service.schema.constraints import exactly

TRAIN = {"trainID": "TR1", "day": "Monday", "departure": "Ely", "destination": "March"}
FLEET = {"taxi_colors": ["Red"], "taxi_types": ["kia"], "taxi_phone": ["^07700900[0-9]{3}$"]}


def digest(town, domains):
    keys = [row.key for domain in domains for row in town.find(domain, {})]
    return hashlib.sha256("\n".join(keys).encode()).hexdigest()[:16]


def test_the_samples_rows_have_the_keys_and_the_order_of_release_0_1(sample):
    assert digest(sample, ["restaurant", "hotel", "attraction", "train"]) == "6f1cd4c00e7dab05"


def test_cambridges_rows_have_the_keys_and_the_order_of_release_0_1(cambridge):
    assert (
        digest(cambridge, ["restaurant", "hotel", "attraction", "train", "hospital", "police"])
        == "a07b5ecbd6fd9a18"
    )


def test_the_sample_holds_the_manuals_examples(sample):
    wanted = {"food": exactly("italian"), "pricerange": exactly("cheap"), "area": exactly("north")}
    forno, jade = sample.find("restaurant", wanted)[0], sample.row("restaurant/jade lantern/1")
    assert forno.name == "forno rosso"
    assert sample.is_open(forno, OpenAt("2026-01-09", "19:00"))
    assert sample.is_open(jade, OpenAt("2026-01-09", "18:30"))
    shown = {"phone": "01632960140", "postcode": "cb02aw", "openhours": "from 12:00 to 23:00 every day"}
    assert shown.items() <= jade.record.items()


def test_the_sample_is_invented_and_has_no_emergency_number(sample):
    assert sample.is_sample
    assert not {"hospital", "police"} & sample.schema.keys()
    phones = [sample.contact, *(phone for key in sample.schema for phone in sample.values(key, "phone"))]
    assert all(re.fullmatch(r"01632 ?960\d{3}", phone) for phone in phones)
    assert sample.faq
    assert sample.schema["bike_hire"].details
    assert all(row.position for row in sample.rows("bike_hire"))


def test_values_are_lower_case_and_replies_keep_the_files_spelling(town_of):
    record = {
        "Name": " Chez  Léa ",
        "AREA": "Vieux-Québec",
        "food": "french;bistro",
        "phone": "n/a",
        "x": [1],
    }
    town = town_of({"restaurant_db.json": [record, {"name": "chez léa"}, {"name": "the oak of ely"}]})
    first, second, _ = town.rows("restaurant")
    assert (first.key, second.key, first.record) == ("restaurant/chez léa/1", "restaurant/chez léa/2", record)
    assert first.facts == {"name": ("chez léa",), "area": ("vieux-québec",), "food": ("french", "bistro")}
    fields = town.schema["restaurant"].fields
    assert fields["area"].spellings == {"vieux-québec": "Vieux-Québec"}
    assert fields["name"].spellings["the oak of ely"] == "The Oak of Ely"


def test_values_as_programs_write_them(town_of):
    hotel = {"name": "Oak", "parking": True, "stars": 3.5, "phone": 1632960001}
    train = TRAIN | {"leave_at": "05:25:00", "arriveBy": "6:05", "price": "ask the guard"}
    town = town_of({"hotel_db.json": [hotel], "train_db.json": [train]})
    facts = town.rows("hotel")[0].facts
    assert (facts["parking"], facts["stars"], facts["phone"]) == (("yes",), (3.5,), ("1632960001",))
    assert town.row("train/tr1/monday/ely/march/05:25/06:05/1").facts["price"] == ("ask the guard",)


def test_other_files_do_not_stop_the_start(town_of, caplog):
    files = {
        "police_db.json": [{"name": "A"}],
        "hotel_db.json": [],
        "bus_db.json": [TRAIN],
        "meta.json": {"v": 1},
    }
    assert list(town_of(files).schema) == ["police"]
    assert "bus_db.json is held back" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("hotel", [{"name": "A"}, {"name": "B", "stars": "four"}], 'row 2, column "stars"'),
        ("hotel", [{"name": "A"}, {"area": "north"}], 'row 2, column "name": a value is required'),
        ("train", [TRAIN | {"leaveAt": "05:00"}], 'row 1, column "arriveby": a value is required'),
        ("train", [TRAIN | {"leaveAt": "soon", "arriveBy": "13:00"}], 'column "leaveAt": expected a time'),
        ("taxi", FLEET | {"taxi_phone": [".*"]}, 'column "taxi_phone"'),
    ],
)
def test_a_fault_is_refused_with_its_place(town_of, name, content, message):
    with pytest.raises(ConciergeError, match=message):
        town_of({f"{name}_db.json": content})


@pytest.mark.parametrize("content", [FLEET, [FLEET]])
def test_a_taxi_is_drawn_by_seed_from_an_object_or_a_list(town_of, content):
    town = town_of({"taxi_db.json": content})
    drawn = town.assign("taxi", "ABC")
    assert drawn == town.assign("taxi", "ABC") != town.assign("taxi", "ABD")
    assert drawn["car"] == "red kia"
    assert re.fullmatch(r"07700900\d{3}", drawn["phone"])


def test_a_train_that_arrives_after_midnight_is_late(town_of):
    times = [("23:59", "01:27"), ("23:00", "24:08"), ("08:00", "09:00"), ("07:00", "08:00")]
    town = town_of({"train_db.json": [TRAIN | {"leaveAt": a, "arriveBy": b} for a, b in times]})

    def arrivals(**wanted):
        return [row.facts["arriveby"][0] for row in town.find("train", wanted)]

    assert arrivals(day=exactly("2026-01-05")) == ["08:00", "09:00", "24:08", "01:27"]
    assert arrivals(arriveby=Between(None, "10:00")) == ["09:00", "08:00"]
    assert arrivals(leaveat=Between("08:00"), day=exactly("monday")) == ["09:00", "24:08", "01:27"]
    assert arrivals(day=exactly("2026-01-06")) == arrivals(day=exactly("someday")) == []


def test_cambridges_trains_share_ids_and_not_keys(cambridge):
    assert len({row.key for row in cambridge.rows("train")}) == 2828
    assert cambridge.find("train", {"trainid": exactly("tr7409")}).distinct("day") == 2
    early = cambridge.find("train", {"arriveby": Between(None, "10:00")})
    assert all(row.facts["leaveat"] < row.facts["arriveby"] <= ("10:00",) for row in early)


@pytest.mark.parametrize(
    ("domain", "field", "unknown"),
    [
        ("attraction", "openhours", 25),
        ("attraction", "fee", 23),
        ("attraction", "pricerange", 22),
        ("restaurant", "phone", 3),
        ("hospital", "address", 66),
    ],
)
def test_what_cambridge_does_not_say_can_be_asked_and_is_unknown(cambridge, domain, field, unknown):
    assert field in cambridge.schema[domain].fields
    assert sum(field not in row.facts for row in cambridge.rows(domain)) == unknown


def test_cambridges_odd_values(cambridge):
    fields = cambridge.schema["attraction"].fields
    assert fields["type"].spellings["swimmingpool"] == "swimming pool"
    assert fields["type"].spellings["mutliple sports"].startswith("multiple sports")
    assert (fields["fee"].kind, len(cambridge.find("hotel", {"stars": exactly(0)}))) == (Kind.NUMBER, 3)
    assert cambridge.find(
        "attraction", {"name": exactly("King\u2019s College"), "pricerange": exactly("free")}
    )
