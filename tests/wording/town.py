"""A town of a kind that no model has seen, and a way to word acts in it."""

from datetime import date

from service.booking.record import Action, Request
from service.database import Row, Town
from service.dialogue.acts import Plan
from service.dialogue.state import History
from service.schema import Domain, Field, Kind, Role
from service.schema.details import DETAILS
from service.wording import TEMPLATES, Brief, Writer

FIELDS = [
    Field("title", Kind.NAME, "name"),
    Field("sort", Kind.CHOICE, "type", Role.CATEGORY),
    Field("school", Kind.CHOICE, "tradition", Role.STYLE),
    Field("ward", Kind.CHOICE, "district", Role.AREA),
    Field("band", Kind.CHOICE, "price range", Role.PRICE, ranks=("cheap", "moderate", "expensive")),
    Field("fee", Kind.NUMBER, "entry fee", Role.PRICE, unit="${}"),
    Field("deposit", Kind.NUMBER, "deposit", Role.PRICE, unit="${}"),
    Field("kilns", Kind.NUMBER, "kilns"),
    Field("parking", Kind.FLAG, "parking"),
    Field("ramp", Kind.FLAG, "wheelchair access"),
    Field("clay", Kind.CHOICE, "clay"),
    Field("hours", Kind.HOURS, "opening hours"),
    Field("tel", Kind.TEXT, "phone number", Role.PHONE),
]
STUDIO = Domain(
    "studio",
    "pottery studio",
    "pottery studios",
    fields={field.key: field for field in FIELDS},
    details={key: DETAILS[key] for key in ("date", "time", "people", "person")},
    booked="hour at the wheel",
)


def _row(name, position, **facts):
    held = {key: value if isinstance(value, tuple) else (value,) for key, value in facts.items()}
    return Row("studio", name, name, {"title": name}, {"title": (name,), **held}, position)


ROWS = [
    _row(
        "éTerre",
        (46.812, -71.205),
        **{"sort": "atelier", "school": "Italian", "ward": "Vieux-Québec", "band": "moderate", "fee": 12.5},
        **{
            "kilns": 3.0,
            "parking": "yes",
            "ramp": "no",
            "clay": ("porcelain", "stoneware"),
            "tel": "555 0100",
        },
        hours="Monday to Friday 09:00 to 17:00",
    ),
    _row(
        "Mud [name] {0}", (46.82, -71.22), sort="gallery", ward="north", fee=0.0, deposit=0.0, ramp="limited"
    ),
]
ETERRE, MUD = (row.key for row in ROWS)
REQUEST = Request(
    Action.MAKE,
    "studio",
    ETERRE,
    {"date": "2027-01-08", "time": "19:30", "people": "1", "person": "o'brien"},
    ETERRE,
)


def town_in(locale="en_GB"):
    return Town.of([STUDIO], ROWS, locale=locale)


def brief(*plans, model=TEMPLATES, text="hello", history=None):
    return Brief(model, plans, text, history or History(), date(2027, 1, 4))


def worded(*acts, locale="en_GB"):
    [wording] = Writer({}, "cpu").word(town_in(locale), [brief(Plan(acts))])
    return wording
