"""What is served with nothing said, and after a reload."""

import re
import sys
import threading
import unicodedata

import pytest

from service.database import load_town, reloads
from service.errors import ConciergeError
from tests.database.test_config import run_check, whole

INNS = "name,area,phone\nOak,north,01632 960001\nElm,south,01632 960002\nAsh,south,01632 960003\n"


def with_column(heading, *cells):
    return [{"name": f"Inn {number}", heading: cell} for number, cell in enumerate(cells)]


@pytest.mark.parametrize(
    "name",
    [
        *(
            "customers.csv",
            "Staff.xlsx",
            "bookings.csv",
            "hotel_guests.csv",
            "Sheet1.csv",
            "payroll 2026.tsv",
        ),
        *("staff events.csv", "restaurant_owners.json", "old_restaurants.csv", "customers in hotels.csv"),
    ],
)
def test_a_file_of_no_known_kind_is_not_even_read(town_of, caplog, name):
    assert list(town_of({"inns.csv": INNS, name: 'broken "'}).schema) == ["inn"]
    assert f"{name} is held back" in caplog.text


@pytest.mark.parametrize(
    "name",
    [
        *("Guest Houses.csv", "pubs in Fenton.csv", "restaurants_fenton.csv", "campsites_2026_final.csv"),
        *(
            "things-to-do.csv",
            "services.csv",
            "whats_on.csv",
            "Holiday lets (2).csv",
            "Cafés.csv",
            "taxis.csv",
        ),
    ],
)
def test_a_known_kind_is_served(town_of, name):
    assert len(town_of({name: INNS}).schema) == 1


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("internal notes", ["hush", "hush"]),
        ("Notes", ["hush", "hush"]),
        ("Comments", ["hush", "hush"]),
        ("personal mobile", ["07700 900777"]),
        ("Owner email", ["hush@example.org"]),
        ("hourly wage", ["£777"]),
        ("Cost price", ["£777"]),
        ("Rating (private)", [777]),
        ("host_id", [777]),
        ("Licence no", [777]),
        ("Door code", [777]),
        ("Keysafe", [777]),
        ("Key location", ["hush"]),
        ("host_location", ["Hushton"]),
        ("Surname", ["Hush"]),
        ("Artist fee", ["£777"]),
        ("\uff4e\uff4f\uff54\uff45\uff53", ["hush"]),
        ("Wifi password", ["hush"]),
        ("Contact", ["Ann Hush", "Bob Hush"]),
        ("Manager name", ["Ann Hush"]),
        ("Verdict", ["Hush is rude", "Never pays up"]),
        ("Call", ["Ann", "Ann", "Bob", "Bob", "Bob", "07700 900777"]),
        ("Story", ["They keep the takings in a hush box under the stairs."]),
        ("landlady", [{"email": "hush@example.org"}]),
    ],
)
def test_a_column_is_held_back_until_the_printed_line_is_added(folder_of, caplog, heading, cells):
    folder = folder_of({"inns.json": with_column(heading, *cells)})
    assert not re.search("hush|777", whole(load_town(folder)), re.IGNORECASE)
    [line] = re.findall(r"\[domains.*", caplog.text)
    (folder / "town.toml").write_text(line)
    assert load_town(folder).rows("inn")[0].record[unicodedata.normalize("NFKC", heading)] == cells[0]


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Inn phone", "01632 960001"),
        ("Phone 2", "01632 960001"),
        ("Bookings email", "desk@example.org"),
        ("Contact", "01632 960001"),
        ("Cancellation policy", "Free until the day before you come."),
        ("id", "A-17"),
        *((heading, "yes") for heading in ("Private dining", "Personal trainer", "Pay by phone", "Private")),
        ("Open on bank holidays", "no"),
        ("Customer rating", "4.5"),
        ("Hourly rate", "£5"),
    ],
)
def test_what_is_meant_for_visitors_is_served(town_of, heading, cell):
    assert town_of({"inns.json": with_column(heading, cell)}).rows("inn")[0].record[heading] == cell


def test_naming_a_domain_serves_its_file_but_not_its_columns(town_of):
    town = town_of({"stylists.csv": "name,wage\nJo,£12\n", "town.toml": "[domains.stylist]"})
    assert town.rows("stylist")[0].record == {"name": "Jo"}


def test_a_column_that_is_held_back_names_no_row_but_can_tell_rows_apart(town_of):
    with pytest.raises(ConciergeError, match="no column is known to name the rows"):
        town_of({"inns.csv": "stars,Owner name\n3,Ann Hush\n"})
    town = town_of({"inns.csv": "name,host_id\nOak,1\nOak,2\n", "town.toml": 'domains.inn.key = "host_id"'})
    assert [row.key[-2:] for row in town.rows("inn")] == ["/1", "/1"]


def test_check_writes_what_is_held_back_as_private_and_warns_of_what_is_named(folder_of):
    folder = folder_of(
        {"inns.csv": "name,wage,notes\nOak,£9,hush\n", "town.toml": "[domains.inn.fields.wage]"}
    )
    output = run_check(folder, "--write")
    assert "Held back: notes" in output
    assert '"wage" looks internal' in output
    assert re.search(r'private = \[\s*"notes"', (folder / "town.toml").read_text())


CONFIG = """ignore = ["bars.csv"]
[domains.inn]
private = ["rooms"]
[domains.inn.fields.size]
kind = "private"
[domains.cafe]
where = { listed = true }
"""
FILES = {
    "inns.csv": "name,rooms,size\nOak,777,hush\n",
    "bars.csv": "name\nHush\n",
    "cafes.csv": "name,listed\nBean,yes\nHush,no\n",
    "town.toml": CONFIG,
}


def test_wherever_town_toml_is_cut_a_reload_publishes_nothing(folder_of):
    folder = folder_of(FILES)
    town, loaded = load_town(folder), 0
    for config in (CONFIG, CONFIG.split("[domains.cafe]")[0]):
        for end in reversed(range(len(config))):
            (folder / "town.toml").write_text(config[:end])
            try:
                town = load_town(folder, town)
            except ConciergeError:
                continue
            loaded += 1
            assert not re.search("hush|777", whole(town), re.IGNORECASE)
        (folder / "cafes.csv").unlink(missing_ok=True)
    assert loaded > 5


def test_a_reload_serves_what_the_new_file_names_and_follows_a_renamed_file(folder_of):
    folder = folder_of(
        {"inns.csv": FILES["inns.csv"], "town.toml": 'domains.inn.private = ["rooms", "size"]'}
    )
    first = load_town(folder)
    (folder / "town.toml").write_text("[domains.inn.fields.rooms]")
    assert load_town(folder, first).rows("inn")[0].record == {"name": "Oak", "rooms": "777"}
    (folder / "town.toml").unlink()
    (folder / "inns.csv").rename(folder / "hotels.csv")
    assert load_town(folder, first).rows("hotel")[0].record == {"name": "Oak"}


def test_a_csv_file_that_is_cut_within_a_row_is_not_reloaded(folder_of):
    folder = folder_of({"inns.csv": INNS})
    town = load_town(folder)
    for end in range(len(INNS) // 2 + 1, len(INNS)):
        (folder / "inns.csv").write_text(INNS[:end])
        if "\n" not in INNS[end - 1 : end + 1]:
            with pytest.raises(ConciergeError, match="seems cut off"):
                load_town(folder, town)
    (folder / "inns.csv").write_text(f"{INNS}Yew,east,01632 960004")
    assert len(load_town(folder, town).rows("inn")) == 4


@pytest.mark.parametrize("end", [INNS.index("Elm"), INNS.index("Ash"), INNS.index("Ash") - 1])
def test_a_file_that_has_lost_its_last_rows_is_given_time_to_grow(folder_of, end):
    folder = folder_of({"inns.csv": INNS})
    town = load_town(folder)
    (folder / "inns.csv").write_text(INNS[:end])
    threading.Timer(0.3, (folder / "inns.csv").write_text, [INNS]).start()
    with pytest.raises(ConciergeError, match="still being written"):
        load_town(folder, town)


def test_a_file_that_stays_shorter_is_served(folder_of, monkeypatch):
    monkeypatch.setattr(reloads, "_SHORTER_SECONDS", 0.1)
    folder = folder_of({"inns.csv": INNS})
    town = load_town(folder)
    (folder / "inns.csv").write_text(INNS[: INNS.index("Ash")])
    assert len(load_town(folder, town).rows("inn")) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_a_file_that_is_open_to_write_is_not_served_though_it_has_grown(folder_of):
    folder = folder_of({"inns.csv": INNS})
    town = load_town(folder)
    with (folder / "inns.csv").open("a", buffering=1) as file:
        file.write("Yew,east,01632 960004\n")
        threading.Timer(0.3, file.write, ["Fir,east,01632 960005\n"]).start()
        with pytest.raises(ConciergeError, match="still being written"):
            load_town(folder, town)
    assert len(load_town(folder, town).rows("inn")) == 5


@pytest.mark.parametrize(
    ("heading", "shown", "hidden"),
    [
        ("Status", "publish", "draft"),
        ("Business status", "Open", "Permanently closed"),
        ("Published", "TRUE", "FALSE"),
        ("is_active", "1", "0"),
        ("Private", "", "True"),
    ],
)
def test_a_row_that_is_marked_as_not_for_visitors_is_held_back(town_of, caplog, heading, shown, hidden):
    files = {"events.csv": f"name,{heading}\nGala,{shown}\nHush,{hidden}\n"}
    assert [row.name for row in town_of(files).rows("event")] == ["Gala"]
    assert f'row 3, column "{heading}": "{hidden}" holds back the row' in caplog.text
    chosen = town_of(files | {"town.toml": f'domains.event.where = {{ "{heading}" = "{hidden}" }}'})
    assert [row.name for row in chosen.rows("event")] == ["Hush"]


def test_a_private_clinic_is_no_private_row(town_of):
    assert len(town_of({"clinics.csv": "name,Private,status\nOak,yes,private\n"}).rows("clinic")) == 1
