import json
import re
import zipfile

import pytest

from service.errors import ConciergeError
from training.data.tables import open_database, read_database

HOTEL = {"name": "sedge fen hotel", "type": "hotel", "stars": "4", "parking": "yes", "phone": "01632960001"}
TAXI = {"taxi_colors": ["Red"], "taxi_types": ["skoda"], "taxi_phone": ["^[0-9]{10}$"]}


def only_row(database, domain):
    (row,) = database.find(domain, {})
    return row


@pytest.mark.parametrize(
    "record",
    [
        {field.upper(): value.upper() for field, value in HOTEL.items()},
        {**HOTEL, "stars": 4},
        {**HOTEL, "stars": 4.0},
        {**HOTEL, "name": " Sedge\u00a0Fen  Hotel "},
        {**HOTEL, "type": "\uff48otel"},
        {**HOTEL, "area": "?", "internet": None, "postcode": ""},
        {**HOTEL, "price": {"single": "50"}, "location": [52.2, 0.1], "id": 7},
    ],
)
def test_other_spellings_give_the_same_facts_and_leave_the_record_alone(town, record):
    row = only_row(town(hotel=[record]), "hotel")
    assert (row.facts, row.record) == (HOTEL, record)


def test_a_byte_order_mark_and_a_capitalised_file_name(tmp_path):
    (tmp_path / "Hotel_DB.json").write_text(json.dumps([HOTEL]), encoding="utf-8-sig")
    assert only_row(open_database(str(tmp_path)), "hotel").facts == HOTEL


def test_a_data_frames_empty_cell_is_unknown(town):
    row = only_row(town(hotel=[{**HOTEL, "area": float("nan")}]), "hotel")
    assert (row.facts, row.record["area"]) == (HOTEL, None)


def test_times_gain_their_leading_zero(town, train):
    facts = only_row(town(train=[train("9:05", "9:22")]), "train").facts
    assert (facts["trainid"], facts["leaveat"], facts["arriveby"]) == ("tr1", "09:05", "09:22")


@pytest.mark.parametrize("stars", ["0", 0])
def test_no_stars_is_a_value(town, stars):
    assert len(town(hotel=[{**HOTEL, "stars": stars}]).find("hotel", {"stars": "0"})) == 1


@pytest.mark.parametrize("field", ["entrance fee", "Entrance_Fee", "entranceFee"])
def test_attractions_keep_their_type_as_spelt(town, field):
    pool = {"name": "king's lido", "type": "swimmingpool"}
    row = only_row(town(attraction=[{**pool, field: "free", "openhours": "?"}]), "attraction")
    assert row.facts == {**pool, "fee": "free"}


def test_emergency_tables_state_only_what_they_hold(town):
    ward = {"department": "cardiology", "phone": "01632960002"}
    database = town(hospital=[{**ward, "id": 0}], police=[{"name": "Osier Road Police Station"}])
    assert only_row(database, "hospital").facts == ward
    assert only_row(database, "police").facts == {"name": "osier road police station"}


@pytest.mark.parametrize("content", [TAXI, [TAXI]])
def test_the_taxi_file_is_an_object_or_a_list_of_one(town, content):
    database = town(taxi=content)
    assert (database.domains, database.fleet.colours, database.fleet.makes) == (
        ("taxi",),
        ("red",),
        ("skoda",),
    )


@pytest.mark.parametrize("pattern", ["^[0-9]{10}$", r"^07700 900\d{3}$", "0163296[0-9]1", "01632960003"])
def test_a_taxi_phone_fits_its_pattern(town, pattern):
    fleet = town(taxi={**TAXI, "taxi_phone": [pattern]}).fleet
    assert all(re.fullmatch(pattern, fleet.phone()) for _ in range(20))


def test_a_folder_in_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        archive.writestr("MultiWOZ/hotel_db.json", json.dumps([HOTEL]))
        archive.writestr("MultiWOZ/data.json", "{}")
    database = read_database(zipfile.Path(tmp_path / "corpus.zip", "MultiWOZ/"), "zipped")
    assert (database.name, database.is_sample, only_row(database, "hotel").facts) == ("zipped", False, HOTEL)


@pytest.mark.parametrize(
    ("field", "value", "problem"),
    [
        ("name", None, "a value is required"),
        ("name", " ", "a value is required"),
        ("name", ["a", "b"], 'expected text in double quotes, found ["a", "b"]'),
        ("name", "bad \ud800 escape", "holds a character that cannot be shown"),
        ("NAME", "another", 'given twice, as "sedge fen hotel" and as "another"'),
        ("stars", "four", 'expected a whole number from 0 to 5, found "four"'),
        ("stars", 3.5, "expected a whole number from 0 to 5, found 3.5"),
        ("stars", 6, "expected a whole number from 0 to 5, found 6"),
        ("stars", True, "expected a whole number from 0 to 5, found true"),
        ("parking", "maybe", 'expected "yes" or "no", found "maybe"'),
        ("parking", True, 'expected "yes" or "no", found true'),
        ("phone", 1632960001, "expected text in double quotes, found 1632960001"),
    ],
)
def test_a_bad_field_is_refused_with_file_row_and_field(town, tmp_path, field, value, problem):
    with pytest.raises(ConciergeError) as refusal:
        town(hotel=[HOTEL, {**HOTEL, field: value}])
    assert str(refusal.value) == f'{tmp_path / "hotel_db.json"}, row 2, field "{field}": {problem}'


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("leaveAt", time) for time in ("25:00", "9.05", "5:05 pm", "09:60", 905, "?")],
        ("day", "someday"),
        ("destination", None),
        ("duration", 17),
    ],
)
def test_a_bad_train_is_refused(town, train, field, value):
    with pytest.raises(ConciergeError, match=f'train_db.json, row 1, field "{field}": '):
        town(train=[train("09:05", "09:22", **{field: value})])


@pytest.mark.parametrize(
    ("field", "value"),
    [("taxi_colors", []), ("taxi_types", "skoda"), ("taxi_types", [3]), ("taxi_phone", ["^.*$"])],
)
def test_a_bad_fleet_is_refused(town, field, value):
    with pytest.raises(ConciergeError, match=f'taxi_db.json, row 1, field "{field}": '):
        town(taxi=[{**TAXI, field: value}])


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "not valid JSON"),
        (b'[{"name": "a"},\n]', "not valid JSON.* line [12]"),
        (b"[" * 100_000, "not valid JSON"),
        (b'[{"name": "a", "name": "b"}]', 'row 1, field "name": given twice'),
        ('[{"name": "café"}]'.encode("cp1252"), "save the file as UTF-8"),
        ('[{"name": "café"}]'.encode("utf-16"), "save the file as UTF-8"),
        (b'{"name": "a"}', "expected a list of rows"),
        (b'[{"name": "a"}, "b\\nc"]', "row 2: expected fields"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_in_one_line(tmp_path, content, problem):
    (tmp_path / "hotel_db.json").write_bytes(content)
    with pytest.raises(ConciergeError, match=f"hotel_db.json.*{problem}") as refusal:
        open_database(str(tmp_path))
    assert "\n" not in str(refusal.value)


def test_an_unreadable_table_is_refused(tmp_path):
    (tmp_path / "hotel_db.json").mkdir()
    with pytest.raises(ConciergeError, match=r"cannot read .*hotel_db\.json"):
        open_database(str(tmp_path))


def test_a_folder_must_exist_and_hold_rows(tmp_path):
    with pytest.raises(ConciergeError, match="give sample, multiwoz, or a folder"):
        open_database(str(tmp_path / "nowhere"))
    with pytest.raises(ConciergeError, match="holds no database"):
        open_database(str(tmp_path))


def test_a_misnamed_field_is_pointed_out(town, caplog):
    town(restaurant=[{"name": "fennel", "cuisine": "french", "area": "north", "pricerange": "cheap"}])
    (warning,) = caplog.messages
    assert 'restaurant_db.json: no row has a "food"' in warning


def test_a_misnamed_table_is_pointed_out(town, caplog):
    assert town(hotel=[HOTEL], restaurants=[{"name": "fennel"}]).domains == ("hotel",)
    assert "restaurants_db.json is ignored" in caplog.text
