"""A made-up city, with as many restaurants and bookings as are asked for."""

import csv
import shutil
import time
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from service.booking.record import Booking
from service.database import Row, load_town
from service.schema.calendar import clock
from service.store.records import Entry
from service.understanding.marks.words import EVERYDAY

_SYLLABLES = [onset + vowel for onset in "bcdfglmnprstvz" for vowel in "aeiou"]
_WORDS = sorted(word for word in EVERYDAY if len(word) > 3)
_STREETS = _WORDS[::4]
_SIGNS = (
    *("The {word} {other}", "{word} {other}", "{word} and {other}", "{word} House", "Cafe {word}"),
    *("{person}", "{person}'s", "{person}'s {word}", "{person} Restaurant", "{person} Bar and Grill"),
)
_AREAS = ("centre", "north", "south", "east", "west")
_DAYS_BOOKED = 30


def write_city(folder: Path, cambridge: Path, rows: int) -> None:
    """Cambridge, but for its restaurants. The new ones have its foods, so the same messages find them."""
    folder.mkdir()
    for table in cambridge.glob("*_db.json"):
        if not table.name.startswith("restaurant"):
            shutil.copyfile(table, folder / table.name)
    foods = load_town(cambridge).values("restaurant", "food")
    write_restaurants(folder / "restaurants.csv", rows, list(map(str, foods)))


def write_restaurants(path: Path, count: int, foods: list[str]) -> None:
    """Names hold ordinary words, as real ones do, and so turn up in messages that do not mean them."""
    draw = Random(0)

    def restaurant(number: int) -> dict[str, object]:
        word, other = (each.title() for each in draw.sample(_WORDS, 2))
        person = "".join(draw.sample(_SYLLABLES, 3)).title()
        return {
            "id": number,
            "name": draw.choice(_SIGNS).format(word=word, other=other, person=person),
            "cuisine": ";".join(draw.sample(foods, draw.choice([1, 1, 2]))),
            "area": draw.choice(_AREAS),
            "rating": draw.randint(10, 50) / 10,
            "price range": draw.choice(["cheap", "moderate", "expensive"]),
            **{flag: draw.choice(["yes", "no", ""]) for flag in ("wheelchair", "diet:vegan", "takeaway")},
            "opening_hours": f"Mo-Sa {clock(draw.randint(12, 24) * 30)}-{clock(draw.randint(30, 47) * 30)}",
            "addr:street": f"{draw.choice(_STREETS).title()} Street",
            "addr:housenumber": draw.randint(1, 200),
            "phone": f"01632 {number:06}",
            "website": f"https://place{number}.example",
            "lat": 51 + draw.random(),
            "lon": draw.random(),
        }

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, restaurant(0))
        writer.writeheader()
        writer.writerows(map(restaurant, range(count)))


def made_up_bookings(rows: Sequence[Row], count: int, now: datetime) -> Iterator[Entry]:
    """Spread over the rows and the coming days. The first start on a new store counts their places."""
    draw = Random(0)
    for number in range(count):
        day = (now + timedelta(draw.randrange(_DAYS_BOOKED))).date().isoformat()
        start = clock(draw.randrange(24, 44) * 30)
        yield table_at(draw.choice(rows), f"B{number:07}", day, start, draw.randint(1, 8))


def table_at(row: Row, reference: str, day: str, start: str, people: int) -> Entry:
    details = {"date": day, "time": start, "people": str(people)}
    booking = Booking(reference, row.domain, row.name, details, row=row.key, revision=1)
    return Entry(booking, "", starts=f"{day}T{start}", kept_from=time.time())
