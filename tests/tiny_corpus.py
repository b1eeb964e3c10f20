"""A small model-written corpus in the official MultiWOZ 2.1 layout, with tables of its own."""

import csv
import json
import random
import re
import shutil
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from service.schema.calendar import WEEKDAYS, clock
from training.data.ontology import BOOKING_SLOTS, DOMAINS, SEARCH_SLOTS
from training.data.tables import read_database

_VENUES = Path(__file__).parent / "data" / "tables"
_ACT_SLOTS = {
    **{"address": "Addr", "arriveby": "Arrive", "count": "Choice", "departure": "Depart", "trainid": "Id"},
    **{"destination": "Dest", "duration": "Time", "leaveat": "Leave", "postcode": "Post", "price": "Ticket"},
    **{"pricerange": "Price", "reference": "Ref"},
}
_LABELS = {"leaveat": "leaveAt", "arriveby": "arriveBy", "trainid": "trainID", "car": "car type"}
_TABLES = {
    "hospital": [{"department": "minor injuries unit", "id": 0, "phone": "01632960001"}],
    "police": [
        {"name": "mill pond police station", "address": "1 pond lane", "id": 0, "phone": "01632960002"}
    ],
}

# Each exchange is (message, reply, the reply's act). `{slot}` states a value and `<slot|words>` asks for one.
_SCRIPTS = {
    "restaurant": [
        ("I want {food} food in the {area}.", "I recommend {name}. Shall I book it?", "Restaurant-Recommend"),
        ("What is the <phone|phone number>?", "Their phone number is {phone}.", "Restaurant-Inform"),
        ("Book for {people} at {time} on {day}.", "Booked, reference {reference}.", "Booking-Book"),
    ],
    "hotel": [
        ("I need a {pricerange} place to stay in the {area}.", "I have {count}. Try {name}.", "Hotel-Inform"),
        ("Can I have the <postcode|postcode>?", "The postcode is {postcode}.", "Hotel-Inform"),
        ("Book for {people}, {stay} nights from {day}.", "Done: reference {reference}.", "Booking-Book"),
    ],
    "attraction": [
        ("Is there a {type} to visit in the {area}?", "How about {name}?", "Attraction-Recommend"),
        ("What is the <address|address>?", "It is at {address}.", "Attraction-Inform"),
    ],
    "train": [
        (
            "I need a train from {departure} to {destination} on {day} after {leaveat}.",
            "{trainid} arrives at {arriveby}. Shall I book it?",
            "Train-Inform",
        ),
        ("What is the <duration|travel time>?", "It takes {duration}.", "Train-Inform"),
        ("Please book {people} tickets.", "Booked. Your reference is {reference}.", "Train-OfferBooked"),
    ],
    "taxi": [
        (
            "I need a taxi from {departure} to {destination} at {leaveat}.",
            "I have booked a {car}. The contact number is {phone}.",
            "Taxi-Inform",
        )
    ],
    "hospital": [("I need the hospital's <phone|phone number>.", "It is {phone}.", "general-reqmore")],
    "police": [("I need the police <phone|phone number>.", "Call {name} on {phone}.", "general-reqmore")],
}  # fmt: skip
_FAREWELL = ("Thank you, that is all.", "You are welcome. Goodbye.", "general-bye")
_REQUEST = re.compile(r"<(\w+)\|([^>]+)>")
_VALUE = re.compile(r"\{(\w+)\}")


def _trains():
    """Each route runs both ways, and only Ely's more than once a week."""
    for route in csv.DictReader((_VENUES / "routes.csv").read_text("utf-8").splitlines()):
        station, duration = route["station"], int(route["minutes"])
        for ends, day, hour in product(
            (("cambridge", station), (station, "cambridge")), WEEKDAYS, range(6, 22, 3)
        ):
            if station == "ely" or (day, hour) == (WEEKDAYS[0], 6):
                yield {
                    **dict(zip(("departure", "destination"), ends, strict=True)),
                    **{
                        "day": day,
                        "leaveAt": clock(hour * 60 + 35),
                        "arriveBy": clock(hour * 60 + 35 + duration),
                    },
                    **{"duration": f"{duration} minutes", "price": f"{route['pounds']} pounds"},
                }


def _write_tables(folder):
    for file in _VENUES.glob("*_db.json"):
        shutil.copy(file, folder)
    trains = [{"trainID": f"TR{number}", **train} for number, train in enumerate(_trains(), 1000)]
    for domain, records in (_TABLES | {"train": trains}).items():
        (folder / f"{domain}_db.json").write_text(json.dumps(records), "utf-8")


@cache
def tiny_database():
    with TemporaryDirectory() as folder:
        _write_tables(Path(folder))
        return read_database(Path(folder))


def write_tiny_corpus(folder: Path, train: int = 42, dev: int = 10, test: int = 10) -> Path:
    """Writes `folder/MultiWOZ_2.1` and returns it. As in MultiWOZ, only training has police and hospital."""
    root = folder / "MultiWOZ_2.1"
    root.mkdir(parents=True)
    _write_tables(root)

    rng, data = random.Random(0), {}
    for prefix, size, listing in (("TRN", train, ""), ("DEV", dev, "val"), ("TST", test, "test")):
        domains = DOMAINS[:5] if listing else DOMAINS
        split = {f"{prefix}{n:04}.json": _dialogue(domains[n % len(domains)], rng) for n in range(size)}
        data |= split
        if listing:
            (root / f"{listing}ListFile.txt").write_text("\n".join(split), "utf-8")
    (root / "data.json").write_text(json.dumps(data), "utf-8")
    return root


@cache
def _rows(domain):
    rows = tiny_database().find(domain, {})
    return [row for row in rows if domain != "train" or "ely" in row.facts.values()]


def _values(domain, rng):
    values = {
        "people": str(rng.randint(2, 8)),
        "stay": str(rng.randint(2, 5)),
        "day": rng.choice(WEEKDAYS),
        "time": f"{rng.randint(12, 20)}:30",
        "reference": f"{rng.randrange(10**6):06}QX",
    }
    if domain in _TABLES:
        return values | _TABLES[domain][0]
    if domain == "taxi":
        departure, destination = (row.facts["name"] for row in rng.sample(_rows("hotel"), 2))
        car = {"car": "red skoda", "phone": "07700900123"}
        return values | car | {"departure": departure, "destination": destination, "leaveat": values["time"]}
    facts = rng.choice([row for row in _rows(domain) if domain == "train" or "phone" in row.facts]).facts
    alike = tiny_database().find(
        domain, {slot: facts[slot] for slot in ("pricerange", "area") if slot in facts}
    )
    return values | facts | {"count": str(len(alike))}


def _utterance(script, act, values):
    def label(slot):
        return _ACT_SLOTS.get(slot, slot.capitalize())

    stated = [[label(slot), values[slot]] for slot in _VALUE.findall(script)]
    asked = [[label(slot), "?"] for slot, _ in _REQUEST.findall(script)]
    name = act.replace("Inform", "Request") if asked else act
    labelled = [] if act.startswith("general") else stated
    return {
        "text": _REQUEST.sub(r"\2", script).format_map(values),
        "metadata": {},
        "dialog_act": {name: asked or labelled or [["none", "none"]]},
        "span_info": [[name, slot, value, 0, 0] for slot, value in labelled],
    }


def _dialogue(domain, rng):
    values = _values(domain, rng)
    info, book, requests, booked, log = {}, {}, [], [], []
    for message, reply, act in (*_SCRIPTS[domain], _FAREWELL):
        for slot in _VALUE.findall(message):
            (book if slot in BOOKING_SLOTS.get(domain, ()) else info)[_LABELS.get(slot, slot)] = values[slot]
        requests += [slot for slot, _ in _REQUEST.findall(message)]
        if "{reference}" in reply:
            key = "trainid" if domain == "train" else "name"
            booked = [{_LABELS.get(key, key): values[key], "reference": values["reference"]}]
        elif "{car}" in reply:
            booked, requests = [{"type": values["car"], "phone": values["phone"]}], ["car type", "phone"]
        user_act = "general-thank" if act == "general-bye" else f"{domain.capitalize()}-Inform"
        blank = {_LABELS.get(slot, slot): "not mentioned" for slot in SEARCH_SLOTS[domain]}
        belief = {domain: {"semi": blank | info, "book": book | {"booked": booked}}}
        log += [_utterance(message, user_act, values), _utterance(reply, act, values) | {"metadata": belief}]
    goal = {"info": info, "reqt": requests, "book": book, "fail_info": {}}
    return {"goal": {other: {} for other in DOMAINS} | {domain: goal, "message": []}, "log": log}
