"""A made-up city, with as many restaurants as are asked for."""

import csv
import shutil
from pathlib import Path
from random import Random

from service.database import load_town
from service.schema.calendar import clock
from service.understanding.marks.words import EVERYDAY

_SYLLABLES = [onset + vowel for onset in "bcdfglmnprstvz" for vowel in "aeiou"]
_WORDS = sorted(word for word in EVERYDAY if len(word) > 3)
_STREETS = _WORDS[::4]
_SIGNS = (
    *("The {word} {other}", "{word} {other}", "{word} and {other}", "{word} House", "Cafe {word}"),
    *("{person}", "{person}'s", "{person}'s {word}", "{person} Restaurant", "{person} Bar and Grill"),
)
_AREAS = ("centre", "north", "south", "east", "west")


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
