"""Small towns whose venues fill up."""

import tempfile
from functools import cache
from pathlib import Path

from service.database import load_town

_FILES = {
    "town.toml": """
timezone = "Europe/London"

[domains.restaurant.availability]
capacity = "seats"
counts = "people"
minutes = 90
largest_party = 6

[domains.hotel]
availability = { capacity = 2, counts = "rooms" }

[domains.event]
availability = { capacity = "places", counts = "people" }

[domains.stylist]

[domains.service]
booking = ["date", "time"]
with = "stylist"
availability = { minutes = "duration" }
""",
    "restaurants.csv": """name,food,seats,opening hours
Olive,Greek,6,Mo-Sa 18:00-22:00
Fig,Greek,4,Mo-Su 18:00-22:00
Owl,Bar food,2,Mo-Su 20:00-03:00
Nook,Tapas,2,
""",
    "events.csv": "name,date,time,places\nQuiz,2027-05-07,14:00,3\nQuiz,2027-05-07,15:00,3\n",
    "hotels.csv": "name,area\nThe Lodge,north\n",
    "stylists.csv": "name,working hours\nJo,Mo-Fr 09:00-12:00\nSam,Th-Fr 10:00-14:00\n",
    "services.csv": "name,duration\nHaircut,45 min\nColour,1h 30\n",
}


def write_town(folder: Path, **replacements: str) -> Path:
    for name, text in _FILES.items():
        for old, new in replacements.items():
            text = text.replace(old, new)
        (folder / name).write_text(text)
    return folder


@cache
def small_town(**replacements: str):
    with tempfile.TemporaryDirectory() as folder:
        return load_town(write_town(Path(folder), **replacements))
