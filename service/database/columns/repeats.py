"""Columns that say what another column, or the domain itself, already says, and cells that say nothing."""

import re
from collections import Counter
from dataclasses import replace

from service.database.columns.fields import Source
from service.database.formats import cells
from service.database.text import fold
from service.schema import YES, Role
from service.schema.config import FieldConfig
from service.schema.usual import usual_column

_MAIN_TAGS = ("phone", "email", "website")
_SAME_TAGS = {"wifi": "internet_access"}
_CONTACT_TAG = re.compile(r"(contact:)?(phone|mobile|email|website|url)")
_NEARLY_ALL = 0.9


def tidy(found: dict[str, Source], noun: str, is_map: bool) -> None:
    _join_twins(found)
    if is_map:
        _join_tags(found)
    _join_diets(found)
    _drop_truisms(found, noun)
    _drop_unrated(found)


def _join_diets(found: dict[str, Source]) -> None:
    """`diet=vegan` says what `diet:vegan=yes` does, and so does `cuisine=vegan`, which says more too."""
    flags = {
        each.heading.usual.words[0]: each.column
        for each in found.values()
        if (each.heading.usual.label or "").endswith(" food")
    }
    for source in list(found.values()) if flags else ():
        is_diet = source.heading.usual.rank == usual_column("diet").rank
        if not is_diet and source.heading.usual.role is not Role.STYLE:
            continue
        said = {text: set(map(_plain, cells.parts(text, ";|,"))) for text in set(source.texts.values())}
        for word, column in flags.items():
            implied = {at: YES for at, text in source.texts.items() if word in said[text]}
            if implied and not cells.BITS.keys() & found[column].texts.values():
                found[column] = replace(found[column], texts={**implied, **found[column].texts})
        if is_diet and all(flags.keys() >= words for words in said.values()):
            found[source.column] = unused(source)


def _drop_truisms(found: dict[str, Source], noun: str) -> None:
    """That a bar's cuisine is "bar", or that Rome's addresses are in Roma, tells none from another."""
    for source in list(found.values()):
        role = source.heading.usual.role
        if role is Role.STYLE and any(noun in text.lower() for text in set(source.texts.values())):
            rests = {at: _without(noun, text) for at, text in source.texts.items()}
            found[source.column] = replace(source, texts={at: rest for at, rest in rests.items() if rest})
        elif role is Role.AREA and source.column == "addr:city":
            counts = Counter(map(str.lower, source.texts.values()))
            if max(counts.values(), default=0) >= _NEARLY_ALL * counts.total():
                found[source.column] = unused(source)


def _without(word: str, text: str) -> str:
    return ";".join(part for part in cells.parts(text) if _plain(part) != word)


def _plain(text: str) -> str:
    return fold(re.sub("[_-]", " ", text))


def _join_tags(found: dict[str, Source]) -> None:
    """A map has several tags for one thing: `phone`, `phone_1` and `contact:phone`."""
    firsts: dict[Role, str] = {}
    for source in sorted(found.values(), key=lambda each: (each.column not in _MAIN_TAGS, each.column)):
        role, base = source.heading.usual.role, re.sub(r"_\d$", "", source.column)
        if role in (Role.PHONE, Role.EMAIL, Role.WEBSITE) and _CONTACT_TAG.fullmatch(source.column):
            base = firsts.setdefault(role, source.column)
        base = _SAME_TAGS.get(base, base)
        if base != source.column and base in found:
            found[base] = replace(found[base], texts={**source.texts, **found[base].texts})
            found[source.column] = unused(source)


def unused(source: Source) -> Source:
    return replace(source, config=FieldConfig(kind="unused"))


def _drop_unrated(found: dict[str, Source]) -> None:
    """Visitors rate from 1 up, so 0 stands for no rating. Not so stars, or an inspector's score."""
    for source in [each for each in found.values() if each.heading.usual.use == "rating"]:
        rated = {at: text for at, text in source.texts.items() if not re.fullmatch(r"0([.,]0+)?", text)}
        found[source.column] = replace(source, texts=rated)


def _join_twins(found: dict[str, Source]) -> None:
    """`cuisine` and `cuisine 2` are one list."""
    for twin in list(found.values()):
        first = found.get(re.sub(r"[ _]\d$", "", twin.column), twin)
        if first.column != twin.column and first.heading.usual.role in (Role.STYLE, Role.CATEGORY):
            both = {at: f"{first.texts[at]};{twin.texts[at]}" for at in first.texts.keys() & twin.texts}
            found[first.column] = replace(first, texts={**twin.texts, **first.texts, **both})
            found[twin.column] = unused(twin)
