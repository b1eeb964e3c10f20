import os
from datetime import datetime

import pytest

from service.database import load_town
from service.schema import Between, Role
from service.schema.constraints import exactly
from tests.database.test_config import run_check, whole

GB, US, ITALY = ('locale = "en_GB"\ntimezone = "Europe/London"', 'locale = "en_US"', 'locale = "it_IT"')


@pytest.fixture
def listed(folder_of):
    def listed(records, config=GB):
        folder = folder_of({"events.json": records, "town.toml": config})
        os.utime(folder / "events.json", (0, datetime(2027, 3, 10).timestamp()))
        return load_town(folder)

    return listed


def when(town):
    domain = town.schema["event"]
    keys = domain.keys(Role.DATE) + domain.keys(Role.TIME)
    return [" ".join(value for key in keys for value in row.facts.get(key, ())) for row in town.rows("event")]


@pytest.mark.parametrize(
    ("cell", "config", "expected"),
    [
        ("2027-03-09", US, "2027-03-09"),
        ("09/03/2027", GB, "2027-03-09"),
        ("09/03/2027", US, "2027-09-03"),
        ("03/14/27", GB, "2027-03-14"),
        ("9.3.2027 19:30", GB, "2027-03-09 19:30"),
        ("46455.8125", GB, "2027-03-09 19:30"),
        ("9-Mar-27", GB, "2027-03-09"),
        ("Tuesday 9th March 2027 at 7.30pm", GB, "2027-03-09 19:30"),
        ("March 9, 2027 7 PM", US, "2027-03-09 19:00"),
        ("martedì 9 marzo 2027", ITALY, "2027-03-09"),
        ("2027-06-09T18:30:00Z", GB, "2027-06-09 19:30"),
        ("2027-06-09T23:30:00Z", 'locale = "en_GB"', "2027-06-10 00:30"),
        ("2027-06-09T00:00:00", GB, "2027-06-09"),
        ("9 March 2027, 7-9pm", GB, "2027-03-09 19:00"),
        ("9 March 2027 19:00-21:00", GB, "2027-03-09 19:00"),
        ("9 March", GB, "2027-03-09"),
        ("5 October", GB, "2027-10-05"),
        ("Thu 9 March", GB, "2028-03-09"),
        ("9-12 March 2027", GB, "2027-03-09 2027-03-12"),
        ("March 9\u201312, 2027", US, "2027-03-09 2027-03-12"),
        ("30 Dec - 2 Jan 2028", GB, "2027-12-30 2028-01-02"),
        ("2027-03-09 to 2027-04-02", GB, "2027-03-09 2027-04-02"),
        ("09/03/2027 - 02/04/2027", GB, "2027-03-09 2027-04-02"),
    ],
)
def test_a_date_as_people_write_it(listed, cell, config, expected):
    assert when(listed([{"name": "Gala", "date": cell}], config)) == [expected]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Date": "9 March 2027", "Time": "8pm"}, "2027-03-09 20:00"),
        ({"Date": "9 March 2027", "Start time": "7:30", "End time": "10:00"}, "2027-03-09 19:30"),
        ({"Date": "9 March 2027", "Time": "10:00 - 16:00"}, "2027-03-09 10:00"),
        ({"Date": "9 March 2027", "Time": "19h30"}, "2027-03-09 19:30"),
        ({"Date": "9 March 2027", "Time": "1030"}, "2027-03-09 10:30"),
        ({"starts": "2027-03-09 20:00", "ends": "2027-03-10 00:00"}, "2027-03-09 20:00"),
        ({"start_date": "2027-03-09", "end_date": "2027-03-12"}, "2027-03-09 2027-03-12"),
        ({"starts": "2027-03-09 19:30", "ends": "2027-03-09 22:00"}, "2027-03-09 19:30"),
        ({"starts": "2027-03-09 22:00", "ends": "2027-03-10 03:00"}, "2027-03-09 22:00"),
    ],
)
def test_dates_and_times_in_several_columns(listed, columns, expected):
    town = listed([{"Venue": "Corn Hall", "Event": "Gala", **columns}])
    assert (when(town), town.rows("event")[0].name) == ([expected], "Gala")
    assert town.schema["event"].hours is None


@pytest.mark.parametrize(
    ("heading", "cell"), [("last_review", "2027-03-09"), ("updated", "2027-03-09"), ("day", "Monday")]
)
def test_other_columns_make_no_events(listed, heading, cell):
    assert listed([{"name": "Gala", heading: cell}]).schema["event"].dates is None


@pytest.mark.parametrize("file", ["campsites.csv", "holiday lets.csv", "attractions.csv"])
def test_premises_that_have_a_date_are_no_events_unless_town_toml_says_so(town_of, file):
    files = {file: "name,starts\nOak,2019-04-01\n"}
    [domain] = town_of(files).schema.values()
    assert (domain.dates, domain.details) == (None, {})
    said = town_of(files | {"town.toml": f'domains.{domain.key}.fields.starts.kind = "date"'})
    assert said.schema[domain.key].dates


def test_a_time_that_cannot_be_read_or_placed_is_told(listed, caplog):
    records = [{"name": "Gala", "date": "2027-03-09T12:00Z"}]
    listed([*records, *({"name": t, "date": "2027-03-09", "time": t} for t in ("8pm", "2pm & 7pm"))], US)
    assert '"2pm & 7pm" is no time' in caplog.text
    assert "its times are in UTC" in caplog.text


@pytest.mark.parametrize(("heading", "cell"), [("Status", "Postponed"), ("is_cancelled", True)])
def test_a_cancelled_event_is_found_only_by_name(listed, heading, cell):
    town = listed(
        [{"name": "Gala", "date": "2027-05-14", heading: cell}, {"name": "Jazz", "date": "2027-05-14"}]
    )
    assert [row.name for row in town.find("event", {"date": Between("2027-05-01")})] == ["Jazz"]
    assert not town.named("event", "Gala")[0].is_bookable


def test_a_run_meets_any_of_its_days_and_each_night_of_a_show_is_its_own_row(listed):
    dates = {"Fair": "1-30 May 2027", "Jazz": "2027-05-14", "Jazz ": "2027-05-07", "Gala": "ask us"}
    town = listed([{"name": name, "date": day} for name, day in dates.items()])

    def names(wanted):
        return [row.name for row in town.find("event", {"date": wanted})]

    assert names(exactly("2027-05-14")) == names(Between("2027-05-10", "2027-05-16")) == ["Jazz", "Fair"]
    assert names(Between("2027-05-31")) == []
    assert [row.is_bookable for row in town.rows("event")] == [True, True, True, False]
    later = listed([{"name": "Jazz", "date": "2027-05-14"}])
    assert later.rows("event")[0].key == town.rows("event")[1].key


def test_guesses_are_told_and_what_check_writes_keeps_the_events(folder_of):
    folder = folder_of({"gigs.csv": "name,when,until\nJazz,01/02/2027 19:30,\nFair,5 May,7 May\n"})
    before, output = whole(load_town(folder)), run_check(folder, "--write")
    assert 'add locale = "en_US"' in output
    assert 'put kind = "text" under [domains.gig.fields.when]' in output
    assert "has no year" in output
    assert whole(load_town(folder)) == before


def test_a_column_of_dates_that_is_said_to_be_text_makes_no_events(listed):
    town = listed([{"name": "Gala", "date": "2027-03-09"}], 'domains.event.fields.date.kind = "text"')
    assert (town.schema["event"].dates, town.schema["event"].details) == (None, {})
