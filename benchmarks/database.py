"""Times the loading of a made-up city and of a made-up GTFS feed, and look-ups in each."""

import random
import resource
import statistics
import time
import zipfile
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.city import write_restaurants
from service.database import Town, load_town
from service.schema import Between, Constraint, NoneOf, OpenAt, Order
from service.schema.calendar import WEEKDAYS, clock
from service.schema.constraints import exactly

FOODS = [
    f"{a}{b}ish" for a in "bcdfghjk" for b in ("al", "en", "ir", "on", "ul", "am", "et", "is", "or", "un")
]
DATE = "2030-01-07"
STOPS, ROUTES, CALLS_A_TRIP = 3000, 200, 20
REPEATS = 25


def main(rows: int = 100_000, trips: int = 50_000) -> None:
    with TemporaryDirectory() as city, TemporaryDirectory() as feed:
        write_restaurants(Path(city, "restaurants.csv"), rows, FOODS)
        town = timed_load(city, f"{rows:,} restaurants")
        north, near = {"area": exactly("north")}, Order(near=town.rows("restaurant")[0].key)
        look_up(town, "by food and area", {"cuisine": exactly(FOODS[0]), **north})
        look_up(town, "all but one food", {"cuisine": NoneOf((FOODS[0],))})
        look_up(town, "rated 4 or more, cheapest first", {"rating": Between(4)}, Order("price range"))
        look_up(town, "all, nearest first", {}, near)
        look_up(town, "by area, open at a time", {"opening_hours": OpenAt(DATE, "19:00"), **north})

        write_feed(Path(feed, "feed.zip"), trips)
        town = timed_load(feed, f"{trips * CALLS_A_TRIP:,} stop times")
        route = {"departure": exactly("Stop 0"), "destination": exactly("Stop 1"), "day": exactly(DATE)}
        look_up(town, "trains by route, date and time", {**route, "leaveat": Between("09:00")})


def timed_load(folder: str, what: str) -> Town:
    start = time.process_time()
    town = load_town(folder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{what}: loaded in {time.process_time() - start:.1f} s; peak so far {peak:.0f} MB")
    return town


def look_up(town: Town, what: str, wanted: Mapping[str, Constraint], order: Order | None = None) -> None:
    """Finds the rows, takes the first three and tallies a field, past the town's cache of queries."""
    [(domain, index)] = town.indices.items()
    field = list(town.schema[domain].fields)[1]
    near = town.row(order.near) if order and order.near else None
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        matches = index.find(wanted, order, near)
        matches[:3], matches.distinct(field), matches.shared(field)
        seconds.append(time.process_time() - start)
    print(f"  {what}: {statistics.median(seconds) * 1e3:.2f} ms; the first time {seconds[0] * 1e3:.1f} ms")


def write_feed(path: Path, trips: int) -> None:
    draw = random.Random(0)
    lines = [draw.sample(range(2, STOPS), CALLS_A_TRIP) for _ in range(ROUTES)]
    for line in lines[:4]:
        line[0], line[-1] = 0, 1
    calls = (
        f"{trip},{order},{stop}" + f",{clock(300 + trip // ROUTES * 4 + order * 2)}:00" * 2
        for trip in range(trips)
        for order, stop in enumerate(lines[trip % ROUTES])
    )
    tables = {
        "agency": ("agency_timezone", ["UTC"]),
        "calendar": (
            f"service_id,start_date,end_date,{','.join(WEEKDAYS)}",
            ["A,20300101,20301231" + ",1" * 7],
        ),
        "stops": ("stop_id,stop_name", (f"{stop},Stop {stop}" for stop in range(STOPS))),
        "routes": ("route_id", map(str, range(ROUTES))),
        "trips": ("trip_id,route_id,service_id", (f"{trip},{trip % ROUTES},A" for trip in range(trips))),
        "stop_times": ("trip_id,stop_sequence,stop_id,arrival_time,departure_time", calls),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, (header, records) in tables.items():
            archive.writestr(f"{name}.txt", "\n".join([header, *records]))


if __name__ == "__main__":
    typer.run(main)
