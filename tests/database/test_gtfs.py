import csv
import io
import random
import zipfile
from collections import defaultdict

import pytest

from service.database import load_town
from service.database.gtfs.stations import short_names
from service.errors import ConciergeError
from service.schema import Between, Order
from service.schema.calendar import WEEKDAYS
from service.schema.constraints import exactly
from tests.database.towns import lay_out

MONDAY, TUESDAY, HOLIDAY, SATURDAY = "2026-01-05", "2026-01-06", "2026-01-07", "2026-01-10"
FEED = {
    "agency": "agency_name,agency_timezone\nFen Rail,Europe/Rome",
    "stops": """stop_id,stop_name,parent_station,zone_id
        A,Abbey/Old Town,,
        A1,Platform 1,A,1
        A2,Platform 2,A,1
        B,Mill St.,,1
        C1,Castle Platform 1,,2
        C2,Castle Platform 2,,2""",
    "routes": "route_id,route_short_name,route_long_name,route_type\nR,,Fen Line,2\nS,9,,3",
    "calendar": f"service_id,{','.join(WEEKDAYS)},start_date,end_date\nweek,1,1,1,1,1,0,0,20260101,20260131",
    "calendar_dates": "service_id,date,exception_type\nweek,20260107,2\nfair,20260107,1",
    "trips": """route_id,service_id,trip_id
        R,week,day
        R,week,night
        R,week,express
        R,fair,loop
        S,week,shuttle""",
    "stop_times": """trip_id,stop_sequence,stop_id,arrival_time,departure_time,pickup_type,drop_off_type
        day,10,C1,8:40:00,8:40:00
        day,2,A1,7:58:00,8:00:00
        day,9,B,,
        night,1,A2,23:50:00,23:50:00
        night,2,B,24:10:00,24:12:00
        night,3,C2,24:30:00,24:30:00
        express,1,A1,09:00:00,09:00:00
        express,2,B,09:10:00,09:10:00,1,1
        express,3,C1,09:20:00,09:20:00
        loop,1,A1,10:00:00,10:00:00
        loop,2,B,10:10:00,10:10:00
        loop,3,A1,10:20:00,10:20:00
        loop,4,C1,10:40:00,10:40:00
        shuttle,1,C1,00:00:00,00:00:00
        shuttle,2,B,00:07:00,00:07:00""",
    "frequencies": "trip_id,start_time,end_time,headway_secs\nshuttle,06:00:00,07:00:00,1200",
    "fare_attributes": "fare_id,price,currency_type\nfar,3.5,EUR\nbus,1,EUR",
    "fare_rules": "fare_id,route_id,origin_id,destination_id\nfar,,1,2\nbus,S,,",
}
ABBEY, MILL, CASTLE = "Abbey/Old Town", "Mill St.", "Castle"


def zipped(folder="", **changes):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in (FEED | changes).items():
            if text is not None:
                archive.writestr(f"{folder}{name}.txt", text)
    return content.getvalue()


@pytest.fixture
def town(town_of):
    return town_of({"feed.zip": zipped()})


def find(town, origin, destination, day, order=None, **wanted):
    route = {"departure": exactly(origin), "destination": exactly(destination), "day": exactly(day)}
    return town.find("train", route | wanted, order)


def times(*arguments, **wanted):
    return [f"{row.facts['leaveat'][0]}-{row.facts['arriveby'][0]}" for row in find(*arguments, **wanted)]


def test_platforms_are_merged_and_stations_have_short_names(town):
    assert set(town.values("train", "departure")) == {ABBEY, MILL, CASTLE}
    assert town.schema["train"].fields["destination"].aliases == {
        ABBEY: ("Abbey", "Old Town"),
        MILL: ("Mill Street",),
    }
    assert town.timezone.key == "Europe/Rome"


@pytest.mark.parametrize(
    ("origin", "destination", "day", "expected"),
    [
        (ABBEY, CASTLE, MONDAY, ["08:00-08:40", "09:00-09:20", "23:50-24:30"]),
        (ABBEY, CASTLE, "monday", ["08:00-08:40", "09:00-09:20", "23:50-24:30"]),
        (ABBEY, MILL, MONDAY, ["08:00-08:20", "23:50-24:10"]),  # an untimed stop, and one with no drop-off
        (MILL, CASTLE, MONDAY, ["08:20-08:40", "24:12-24:30"]),
        (ABBEY, CASTLE, HOLIDAY, ["10:20-10:40"]),
        (MILL, ABBEY, HOLIDAY, ["10:10-10:20"]),
        (CASTLE, MILL, MONDAY, ["06:00-06:07", "06:20-06:27", "06:40-06:47"]),
        (ABBEY, CASTLE, SATURDAY, []),
        (CASTLE, ABBEY, MONDAY, []),
        ("Atlantis", ABBEY, MONDAY, []),
        (ABBEY, CASTLE, "2026-02-02", []),
    ],
)
def test_direct_journeys(town, origin, destination, day, expected):
    assert times(town, origin, destination, day) == expected


def test_last_nights_train_leaves_in_the_small_hours(town):
    assert times(town, MILL, CASTLE, SATURDAY, leaveat=Between("00:05")) == ["00:12-00:30"]
    assert times(town, MILL, CASTLE, MONDAY, leaveat=Between("00:05", "05:00")) == []


def test_bounds_and_orders(town):
    assert times(town, ABBEY, CASTLE, MONDAY, arriveby=Between(None, "10:00")) == [
        "09:00-09:20",
        "08:00-08:40",
    ]
    assert times(town, ABBEY, CASTLE, MONDAY, Order("duration"))[0] == "09:00-09:20"
    assert times(town, ABBEY, CASTLE, MONDAY, trainid=exactly("route 9")) == []


def test_the_feed_covers_its_own_dates(town):
    assert [town.covers("train", day) for day in ("2025-12-31", SATURDAY, "2026-02-01")] == [
        False,
        True,
        False,
    ]


def test_fares_are_stated_only_where_a_rule_gives_one(town):
    matches = find(town, ABBEY, CASTLE, MONDAY)
    assert (matches[0].record["price"], matches.shared("price"), matches.distinct("duration")) == (
        "€3.50",
        True,
        2,
    )
    assert find(town, CASTLE, MILL, MONDAY)[0].facts["price"] == (1,)
    assert "price" not in find(town, ABBEY, MILL, MONDAY)[0].facts


def test_a_key_gives_the_same_journey_in_a_later_load_until_it_is_retimed(town, town_of):
    matches = find(town, MILL, CASTLE, TUESDAY, leaveat=Between("00:00"))
    rows = [*matches, *find(town, ABBEY, CASTLE, "friday"), *town.rows("train")]
    later = town_of({"other.zip": zipped("gtfs/")})
    assert [later.row(row.key) for row in rows] == rows
    assert matches[0] in matches
    assert matches[0] not in find(town, MILL, CASTLE, MONDAY)
    retimed = town_of({"feed.zip": zipped(stop_times=FEED["stop_times"].replace("24:12", "24:13"))})
    assert retimed.row(matches[0].key) is None
    assert town.row("train/tr1/monday/ely/march/05:25/06:05/1") is None


def test_where_parts_a_feed_into_domains(town_of):
    config = 'domains.bus = { file = "feed.zip", where = { route_type = 3 } }'
    assert town_of({"feed.zip": zipped(), "town.toml": config}).values("bus", "trainid") == ("route 9",)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"trips": None}, "has no trips.txt"),
        ({"calendar": None, "calendar_dates": None}, "neither calendar.txt nor"),
        ({"stops": "stop_id\nA"}, 'stops.txt, row 1: the column "stop_name" is missing'),
        ({"stop_times": FEED["stop_times"].replace("7:58:00", "early")}, 'row 3: expected a time .* "early"'),
        ({"stop_times": FEED["stop_times"].replace(",C2,", ",Z,")}, "row 7: 'Z' is not defined"),
        ({"stop_times": FEED["stop_times"].replace("24:", "00:")}, 'the trip "night"'),
        ({"frequencies": FEED["frequencies"].replace("1200", "0")}, "frequencies.txt, row 2"),
    ],
)
def test_a_broken_feed_is_refused_with_its_place(town_of, changes, message):
    with pytest.raises(ConciergeError, match=message):
        town_of({"feed.zip": zipped(**changes)})


def test_the_specifications_sample(tmp_path):
    town = load_town(lay_out("gtfs-sample", tmp_path))
    casino, airport = "Stagecoach Hotel & Casino (Demo)", "Nye County Airport (Demo)"
    shuttles = times(town, casino, airport, "2007-06-05")
    assert (len(shuttles), shuttles[0], shuttles[-1]) == (32, "06:00-06:20", "21:30-21:50")
    assert times(town, casino, airport, "2007-06-04") == []


def test_bart_agrees_with_a_plain_reading_of_its_files(tmp_path):
    folder = lay_out("bart", tmp_path)
    with zipfile.ZipFile(folder / "bart.zip") as archive:
        stops, trips, calls = (
            list(csv.DictReader(archive.read(f"{name}.txt").decode("utf-8-sig").splitlines()))
            for name in ("stops", "trips", "stop_times")
        )
    names = {stop["stop_id"]: stop["stop_name"] for stop in stops}
    by_trip = defaultdict(dict)
    for call in calls:
        by_trip[call["trip_id"]][names[call["stop_id"]]] = call
    town, draw, found = load_town(folder), random.Random(0), 0
    for day, service in [("2018-06-12", "WKDY"), ("2018-07-04", "SUN")] * 20:
        a, b = draw.sample(sorted(set(names.values())), 2)
        runs = (by_trip[trip["trip_id"]] for trip in trips if trip["service_id"] == service)
        expected = sorted(
            f"{run[a]['departure_time'][:5]}-{run[b]['arrival_time'][:5]}"
            for run in runs
            if a in run and b in run and int(run[a]["stop_sequence"]) < int(run[b]["stop_sequence"])
        )
        assert times(town, a, b, day) == expected
        found += bool(expected)
    assert 10 < found < 40


def test_a_route_that_is_named_for_its_ends_goes_by_where_the_train_is_bound(town_of):
    routes = "route_id,route_long_name\nR,Castle - Abbey\nS,Castle - Mill"
    trips = FEED["trips"].replace("trip_id", "trip_id,trip_headsign").replace(",day", ",day,To Castle")
    town = town_of({"feed.zip": zipped(routes=routes, trips=trips)})
    names = [row.name for row in find(town, ABBEY, CASTLE, MONDAY)]
    assert names[:2] == ["the Castle-bound train", "Castle - Abbey line"]


def with_trip(calls, **changes):
    """The feed with one trip, which runs from Monday to Friday."""
    trips = "route_id,service_id,trip_id\nR,week,only\nR,week,other"
    header = "trip_id,stop_sequence,stop_id,arrival_time,departure_time,pickup_type,drop_off_type,timepoint"
    stop_times = "\n".join([f"{header},start_pickup_drop_off_window", *calls])
    return {"feed.zip": zipped(trips=trips, stop_times=stop_times, frequencies=None, **changes)}


def test_times_are_those_of_each_stations_own_clock(town_of):
    stops = "stop_id,stop_name,parent_station,stop_timezone\nW,West,,America/New_York\nW1,1,W,\nB,Mill St.,,"
    calls = ["only,1,W1,02:00:00,02:00:00", "only,2,B,10:00:00,10:00:00"]
    town = town_of(with_trip(calls, stops=stops))
    # Monday's service leaves at 02:00 in Rome, when it is still Sunday in New York.
    assert times(town, "West", MILL, "2026-01-04") == ["20:00-34:00"]
    assert find(town, "West", MILL, MONDAY)[0].facts["duration"] == (480,)
    assert times(town, "West", MILL, "2026-01-09") == []


def test_times_count_from_twelve_hours_before_noon_when_clocks_change(town_of):
    calls = ["only,1,A1,02:30:00,02:30:00", "only,2,B,08:00:00,08:00:00"]
    town = town_of(with_trip(calls, calendar_dates="service_id,date,exception_type\nweek,20260329,1"))
    assert times(town, ABBEY, MILL, "2026-03-29") == ["01:30-08:00"]


def test_a_call_on_a_later_day_of_a_long_run_is_that_days(town_of):
    calls = ["only,1,A1,20:00:00,20:00:00", "only,2,B,34:00:00,34:00:00", "only,3,C1,59:00:00,59:00:00"]
    town = town_of(with_trip(calls))
    assert (times(town, MILL, CASTLE, SATURDAY), times(town, MILL, CASTLE, MONDAY)) == (["10:00-35:00"], [])
    [row] = find(town, MILL, CASTLE, SATURDAY)
    assert town.row(row.key) == row


def test_a_trip_on_demand_is_passed_over(town_of, caplog):
    calls = ["only,1,A1,8:00:00,8:00:00", "only,2,B,9:00:00,9:00:00"]
    town = town_of(with_trip([*calls, "other,1,A1,,,2,1,,07:00:00", "other,2,B,,,1,2,,07:00:00"]))
    assert times(town, ABBEY, MILL, MONDAY) == ["08:00-09:00"]
    assert "on demand" in caplog.text


@pytest.mark.parametrize(
    ("board", "alight", "caveat"),
    [
        ("", "", None),
        (",2", "", ("a pick-up only if you phone the operator",)),
        (",,,0", ",,3", ("estimated times and a drop-off only if you ask the driver",)),
    ],
)
def test_a_journey_has_its_caveat(town_of, board, alight, caveat):
    town = town_of(with_trip([f"only,1,A1,8:00:00,8:00:00{board}", f"only,2,B,9:00:00,9:00:00{alight}"]))
    assert find(town, ABBEY, MILL, MONDAY)[0].facts.get("caveat") == caveat


def test_untimed_stops_and_loose_frequencies_are_estimates(town):
    routes = [(ABBEY, MILL), (CASTLE, MILL), (ABBEY, CASTLE)]
    assert ["caveat" in find(town, *ends, MONDAY)[0].facts for ends in routes] == [True, True, False]


def test_a_station_goes_without_the_operators_name():
    names = ["San Francisco Caltrain", "South San Francisco Caltrain", "Bayshore Caltrain Station"]
    assert short_names(names)[names[0]] == ("San Francisco",)
