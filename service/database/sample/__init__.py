"""The sample town: model-written venues with fictional phone numbers, and an invented timetable.

It has no hospital and no police station, because someone in trouble must never be given a made-up number.
"""

import csv
from collections.abc import Iterator
from importlib.resources import files

from service.database.database import Database
from service.database.fields import read_facts
from service.database.reader import make_rows, read_tables

from service.schema import DAYS

_HUB = "cambridge"
_SERVICE_MINUTES = range(5 * 60, 24 * 60)
_WEEKEND_FARE = 0.8
_FIRST_TRAIN_NUMBER = 1000


def read_sample() -> Database:
    rows, fleet = read_tables(files(__name__))
    trains = (
        {"trainID": f"TR{number}", **train} for number, train in enumerate(_trains(), _FIRST_TRAIN_NUMBER)
    )
    rows["train"] = make_rows("train", ((train, read_facts("train", train)) for train in trains))
    return Database("sample", rows, fleet, is_sample=True)


def _trains() -> Iterator[dict[str, str]]:
    """Each line of routes.csv runs both ways, every day, at a fixed interval."""
    for route in csv.DictReader(files(__name__).joinpath("routes.csv").read_text("utf-8").splitlines()):
        station, duration = route["station"], int(route["minutes"])
        for departure, destination, first in (
            (_HUB, station, route["out_at"]),
            (station, _HUB, route["back_at"]),
        ):
            for day in DAYS:
                fare = float(route["pounds"]) * (_WEEKEND_FARE if day in DAYS[-2:] else 1)
                for leaves in _SERVICE_MINUTES[int(first) :: int(route["every"])]:
                    yield {
                        "day": day,
                        "departure": departure,
                        "destination": destination,
                        "leaveAt": _clock(leaves),
                        "arriveBy": _clock(leaves + duration),
                        "duration": f"{duration} minutes",
                        "price": f"{fare:.2f} pounds",
                    }


def _clock(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"
