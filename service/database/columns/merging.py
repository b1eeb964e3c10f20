"""Columns that say one thing together, or say it twice, and cells that say nothing."""

import re
from collections import Counter
from collections.abc import Callable

from service.database.columns.column import Column, Columns, headed
from service.database.formats import cells
from service.database.locales import unit_of_currency
from service.database.text import plain
from service.schema import YES, Role
from service.schema.usual import usual_column

_LEAST = re.compile(r"\b(min|minimum|lowest|low|from)\b ?")
_MOST = re.compile(r"\b(max|maximum|highest|high|up to|to)\b ?")
_MAIN_TAGS = ("phone", "email", "website")
_CONTACT_TAG = re.compile(r"(contact:)?(phone|mobile|email|website|url)")
_NEARLY_ALL = 0.9


def merge_prices(columns: Columns) -> None:
    """`minPrice` and `maxPrice` are one price. A column of currencies gives each row its own."""
    highs = {_MOST.sub("", each.words).strip(): each for each in columns.values() if _MOST.search(each.words)}
    for low in [each for each in columns.values() if _LEAST.search(each.words)]:
        price = headed(_LEAST.sub("", low.words).strip())
        if price.usual.role is Role.PRICE and price.heading in highs.keys() - columns.keys():
            price.unit, price.texts, columns[price.heading] = low.unit, low.texts, price
            _merge(highs[price.heading], price, "-")
            low.is_merged = True
    amounts = [each for each in columns.with_role(Role.PRICE) if "number" in each.usual.kinds]
    for currency in columns.parts("currency")[:1] if amounts else ():
        units = {text: _unit(text) for text in currency.counts}
        for each in amounts:
            bare = (at for at in currency.texts if re.fullmatch(r"[\d., -]+", each.texts.get(at, "")))
            priced = {at: units[currency.texts[at]].replace("{}", each.texts[at]) for at in bare}
            each.texts = {**each.texts, **priced}
        currency.is_merged = True


def merge_twins(columns: Columns, is_map: bool) -> None:
    """`cuisine` and `cuisine 2` are one list. On a map, `phone_1` and `contact:phone` are `phone`."""
    for twin in columns.values():
        first = columns.get(re.sub(r"[ _]\d$", "", twin.heading), twin)
        if first is not twin and first.usual.role in (Role.STYLE, Role.CATEGORY):
            _merge(twin, first, ";")
    firsts: dict[Role, str] = {}
    for tag in sorted(columns if is_map else (), key=lambda each: (each not in _MAIN_TAGS, each)):
        base = "internet_access" if tag == "wifi" else re.sub(r"_\d$", "", tag)
        if _CONTACT_TAG.fullmatch(tag):
            base = firsts.setdefault(columns[tag].usual.role, tag)
        if base != tag and base in columns:
            _merge(columns[tag], columns[base])


def merge_diets(columns: Columns) -> None:
    """`diet=vegan` says what `diet:vegan=yes` does, and so does `cuisine=vegan`, which says more too."""
    foods = (each for each in columns.values() if (each.usual.label or "").endswith(" food"))
    flags = {each.usual.words[0]: each for each in foods}
    diets = [each for each in columns.values() if each.usual.rank == usual_column("diet").rank]
    for column in [*diets, *columns.with_role(Role.STYLE)] if flags else ():
        said = {text: set(map(plain, cells.parts(text, ";|,"))) for text in column.counts}
        for word, flag in flags.items():
            implied = {at: YES for at, text in column.texts.items() if word in said[text]}
            if implied and not cells.MARKS.keys() & flag.texts.values():
                flag.texts = {**implied, **flag.texts}
        column.is_merged |= column in diets and all(flags.keys() >= words for words in said.values())


def drop_truisms(columns: Columns, noun: str) -> None:
    """That a bar's cuisine is "bar", or that Rome's addresses are in Roma, tells none from another."""
    for style in columns.with_role(Role.STYLE):
        if any(noun in text.lower() for text in style.counts):
            _rewrite(style, lambda text: ";".join(each for each in cells.parts(text) if plain(each) != noun))
    if city := columns.get("addr:city"):
        counts = Counter(map(str.lower, city.texts.values()))
        city.is_merged |= max(counts.values(), default=0) >= _NEARLY_ALL * counts.total()
    for rating in columns.used_for("rating"):  # Visitors rate from 1 up, though an inspector may give 0.
        _rewrite(rating, lambda text: re.sub(r"^0([.,]0+)?$", "", text))


def _rewrite(column: Column, rewrite: Callable[[str], str]) -> None:
    new = {text: rewrite(text) for text in column.counts}
    column.texts = {at: new[text] for at, text in column.texts.items() if new[text]}


def _merge(column: Column, into: Column, joint: str = "") -> None:
    """Where both have a cell, the two are joined, or with no joint the one that is merged gives way."""
    shared = into.texts.keys() & column.texts if joint else ()
    both = {at: joint.join(dict.fromkeys((into.texts[at], column.texts[at]))) for at in shared}
    into.texts, column.is_merged = {**column.texts, **into.texts, **both}, True


def _unit(currency: str) -> str:
    """Of "EUR", "Dollar($)" or "Indian Rupees(Rs.)"."""
    if re.fullmatch(r"[A-Za-z]{3}", currency):
        return unit_of_currency(currency.upper())
    sign = cells.SIGN.search(currency)
    return f"{sign[0]}{{}}" if sign else "{} " + currency.partition("(")[0].strip()
