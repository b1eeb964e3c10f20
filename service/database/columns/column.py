"""A sheet's columns, each known by its heading and by its cells."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from service.database.formats.sheet import Texts
from service.database.text import words_of
from service.schema import Role
from service.schema.config import FieldConfig
from service.schema.usual import ColumnPart, Use, UsualColumn, heads_part, usual_column

Counts = Counter[str]
"""How many cells of a column hold each text."""

SAMPLE = 2_000  # of a column's commonest texts, by which it is judged

_NOTHING_SAID = FieldConfig()
_BRACKETS = re.compile(r" ?[(\[]([^(){}\[\]]+)[)\]]| ([£$€])$|[ _](gbp|usd|eur)$", re.IGNORECASE)
_SIGNS = {"gbp": "£", "usd": "$", "eur": "€"}
_VERBS = re.compile(r"^(?:has|have|is|offers?|serves?|with) (?:an? )?| (?:available|offered|provided)$")
_TWINS = (Role.PHONE, Role.EMAIL, Role.WEBSITE, Role.STYLE, Role.CATEGORY, Role.DESCRIPTION)


@dataclass(slots=True, eq=False)
class Column:
    heading: str  # "Price (£)"
    words: str  # "price"
    unit: str | None  # "£{}"
    usual: UsualColumn  # what such words mean
    texts: Texts
    key: str  # of the field that it makes
    config: FieldConfig = _NOTHING_SAID
    is_name: bool = False
    is_merged: bool = False  # into another column, so it makes no field

    @property
    def counts(self) -> Counts:
        return Counter(self.texts.values())

    @property
    def is_unused(self) -> bool:
        return self.config.kind == "unused" if self.config.kind else self.usual.kinds == ("unused",)


def share(counts: Counts, fits: Callable[[str], object]) -> float:
    common = counts.most_common(SAMPLE)
    return sum(count for text, count in common if fits(text)) / max(1, sum(count for _, count in common))


def headed(heading: str, noun: str = "", is_journey: bool = False, is_map: bool = False) -> Column:
    """A column with no cells yet."""
    unit, rest = None, heading
    if (match := _BRACKETS.search(heading)) and match.start():
        inside = next(filter(None, match.groups()))
        inside = _SIGNS.get(inside.lower(), inside)
        is_money = re.fullmatch(r"[£$€]( ?/.+| per .+)?", inside)
        unit = f"{inside[0]}{{}}{inside[1:]}" if is_money else f"{{}} {inside}"
        rest = heading.replace(match[0], "")
    words = _VERBS.sub("", " ".join(words_of(rest))) or rest
    usual = usual_column(words, is_journey, is_tag=is_map or bool(re.search(r"\w:\w", rest)))
    if not usual.pattern and noun and words.startswith(f"{noun} "):  # "Library name", in libraries.csv
        usual = usual_column(words.removeprefix(f"{noun} "))
    if not usual.pattern and re.search(r". \d$", words) and usual_column(words[:-2]).role in _TWINS:
        usual = usual_column(words[:-2])  # "Phone 2"
    return Column(heading, words, unit, usual, {}, heading)


class Columns(dict[str, Column]):
    """By heading."""

    @property
    def name(self) -> Column:
        return next(each for each in self.values() if each.is_name)

    def with_role(self, role: Role) -> list[Column]:
        return [each for each in self.values() if each.usual.role is role]

    def used_for(self, use: Use) -> list[Column]:
        return [each for each in self.values() if each.usual.use == use and each.texts and not each.is_name]

    def texts_for(self, use: Use) -> Texts:
        return next((each.texts for each in self.used_for(use)), {})

    def parts(self, part: ColumnPart) -> list[Column]:
        """Those that may be this part of something, by their headings."""
        return [e for e in self.values() if e.texts and not e.is_merged and heads_part(e.words, part)]

    def fill(self, heading: str, texts: Texts, *parts: Column) -> None:
        """Fills the gaps of the column that means this, or makes one. The texts are made from the parts."""
        for each in parts:
            each.is_merged = True
        new = headed(heading)
        same = (each for each in self.values() if each.usual.rank == new.usual.rank and not each.is_merged)
        if texts:
            column = next(same, new)
            column.texts = {**texts, **column.texts}
            self[column.heading] = column


def holding(columns: list[Column], fits: Callable[[str], object]) -> Column | None:
    """The first in which at least half of the cells fit."""
    return next((each for each in columns if share(each.counts, fits) >= 0.5), None)
