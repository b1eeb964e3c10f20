"""One value as a reply writes it."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from babel import Locale, UnknownLocaleError

from service.database import Town
from service.database.locales import country_of
from service.schema import Domain, Field, Kind, OpenAt, Role, Value
from service.schema.calendar import DAY_MINUTES, WEEKDAY_KEY, WEEKDAYS, clock, minutes
from service.text import placeholder
from service.wording import english
from service.wording.phrase import Phrase, literal, say, series, slot

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_PARTS_OF_DAY = (
    ("17:00", "in the evening"),
    ("14:00", "in the afternoon"),
    ("11:00", "at lunchtime"),
    ("", "in the morning"),
)
_CLOCK = re.compile(r"\d\d:\d\d")
_TIME_OF_DAY = re.compile(r"(?<![\d:])\d\d:\d\d(?![\d:]| ?[ap]\.?m)", re.IGNORECASE)
_NUMERAL = re.compile(r"\d+(?:\.\d+)?")
_PLACES = (Kind.NAME, Kind.PLACE)
_USUAL_UNITS = {Role.PARTY: "{} people", Role.NIGHTS: "{} nights"}
_POUNDS = ("{} pound", "{} pounds")
_INITIALS = 3  # letters at most, as in "bmw"
_COUNTED = (Role.RATING, Role.PARTY, Role.NIGHTS, Role.ROOMS)

COMPASS = re.compile(r"(?i)(?:north|south)?[ -]?(?:east|west)?|centre|center")
_TAKES_THE = re.compile(
    r"(?i)(?:.* )?(?:centre|center|quarter|district|area|end|side|waterfront|suburbs|outskirts)"
    r"|(?:old|new|upper|lower|inner) (?:town|city|port)|harbou?r|city"
)

_IMPERIAL_TERRITORIES = ("US", "LR", "MM")
_FOOT_METRES, _MILE_METRES = 0.3048, 1609.344


def spoken(town: Town, domain: Domain | str, field: Field, value: Value) -> str:
    """A value as a reply writes it."""
    return stated(town, field, value).text


def stated(town: Town, field: Field, value: Value) -> Phrase:
    if field.kind is Kind.DATE:
        return day(town, str(value))
    if not isinstance(value, str):
        return quantity(field, value)
    if field.kind is Kind.NUMBER and _NUMERAL.fullmatch(value):
        return quantity(field, float(value))
    text = field.spellings.get(value) or _text(town, field, value)
    return slot(field.key, on_the_clock(town, text) if field.kind in (Kind.TIME, Kind.HOURS) else text)


def all_stated(town: Town, field: Field, values: Sequence[Value], conjunction: str = "and") -> Phrase:
    return series([stated(town, field, value) for value in values], conjunction)


def label(field: Field) -> Phrase:
    return literal(field.label)


def figure(field: Field, number: float) -> Phrase:
    """A number without its unit."""
    if number == int(number):
        return slot(field.key, f"{number:,.0f}" if abs(number) >= 10_000 else f"{number:.0f}")
    is_money = field.role is Role.PRICE or any(unicodedata.category(sign) == "Sc" for sign in field.unit)
    return slot(field.key, f"{number:.2f}" if is_money else f"{number:.10g}")


def unit_of(field: Field) -> str:
    if field.role is Role.PRICE and field.unit.lower() in _POUNDS:
        return "£{}"
    return _USUAL_UNITS.get(field.role, "{}") if field.unit == "{}" else field.unit


def quantity(field: Field, number: float) -> Phrase:
    before, _, after = unit_of(field).partition("{}")
    if number == 1:
        after = re.sub(r"(?<=^ )\w+", lambda unit: english.singular(unit[0]), after)
    unit = literal(after).template if field.role in _COUNTED else ""
    return Phrase(before + figure(field, number).text + after, f"{placeholder(field.key)} {unit}")


def day(town: Town, text: str, *, with_weekday: bool = True) -> Phrase:
    """In full, in the locale's order. A booking of format 1 has only a weekday."""
    return slot(WEEKDAY_KEY, _day(text, town.locale, with_weekday))


def moment(town: Town, on: str, at: str | None) -> Phrase:
    return say("{} at {}", day(town, on), slot("time", on_the_clock(town, at))) if at else day(town, on)


def opening(town: Town, when: OpenAt) -> Phrase:
    """A part of the day is said as one, since the user gave no time."""
    if not (when.time and when.until):
        return moment(town, when.date, when.time)
    part = next(words for start, words in _PARTS_OF_DAY if when.time >= start)
    return say("{} {}", day(town, when.date), literal(part))


def on_the_clock(town: Town, text: str) -> str:
    """With each time as the locale writes it: "19:30", or "7:30 PM"."""

    def in_halves(found: re.Match[str]) -> str:
        hour, minute = divmod(minutes(found[0]) % DAY_MINUTES, 60)
        return f"{hour % 12 or 12}:{minute:02} {'AM' if hour < 12 else 'PM'}"

    return (
        _TIME_OF_DAY.sub(in_halves, text)
        if "h" in _locale(town.locale).time_formats["short"].pattern
        else text
    )


def area(town: Town, field: Field, value: Value) -> Phrase:
    """What follows "in": "the north", "Vieux-Québec"."""
    name = stated(town, field, value)
    if COMPASS.fullmatch(name.text) or (_TAKES_THE.fullmatch(name.text) and name.text[:4].lower() != "the "):
        return say("the {}", name)
    is_proper = name.text.startswith("the ") or (not name.text.islower() and name.text.lower() != "downtown")
    return name if is_proper else say("the {} area", name)


def distance(town: Town, metres: float) -> Phrase:
    is_imperial = country_of(town.locale) in _IMPERIAL_TERRITORIES
    short, long = (metres / _FOOT_METRES, metres / _MILE_METRES) if is_imperial else (metres, metres / 1000)
    if round(short, -1) < 1000:
        return slot("distance", f"{max(round(short, -1), 10):.0f} {'feet' if is_imperial else 'metres'}")
    amount = round(long, 1)
    return slot("distance", f"{amount:g} {('mile' if amount == 1 else 'miles') if is_imperial else 'km'}")


def _text(town: Town, field: Field, text: str) -> str:
    if field.kind is Kind.PLACE:  # a ride's ends are spelt where they are listed
        listed = (each for domain in town.schema.values() for each in domain.fields.values())
        return next((f.spellings[text] for f in listed if f.kind in _PLACES and text in f.spellings), text)
    if field.kind is Kind.TIME and _CLOCK.fullmatch(text) and minutes(text) >= DAY_MINUTES:
        days, time = divmod(minutes(text), DAY_MINUTES)
        return f"{clock(time)} " + ("the next day" if days == 1 else f"{days} days later")
    if field.role is Role.VEHICLE and text.islower():  # a colour, and then a make
        colour, *make = text.split()
        return " ".join([colour, *(word.title() if len(word) > _INITIALS else word.upper() for word in make)])
    return text


@lru_cache(1024)
def _day(text: str, locale: str, with_weekday: bool) -> str:
    try:
        on = date.fromisoformat(text)
    except ValueError:
        return text.title() if text in WEEKDAYS else text
    weekday, month = WEEKDAYS[on.weekday()].title(), _MONTHS[on.month - 1]
    if _puts_month_first(locale):
        return f"{weekday}, " * with_weekday + f"{month} {on.day}, {on.year}"
    return f"{weekday} " * with_weekday + f"{on.day} {month} {on.year}"


def _puts_month_first(locale: str) -> bool:
    pattern = _locale(locale).date_formats["long"].pattern
    return bool(pattern.index("M") < pattern.index("d"))


@lru_cache(64)
def _locale(name: str) -> Locale:
    try:
        return Locale.parse(name)
    except UnknownLocaleError:  # a language that is not usual in its country, such as en_BR
        return Locale.parse(f"und_{country_of(name)}")
