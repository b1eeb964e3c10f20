"""The written phrasings of one split, and values in them: dates, times, parties and amounts."""

import calendar
import re
import tomllib
from collections.abc import Iterator, Mapping
from datetime import date
from importlib.resources import files
from random import Random
from typing import Any

from service.dialogue.commands import Unheld
from service.schema import Domain, Field
from training.data.spelling import NUMBER_WORDS

_WORD_FOR = {int(digits): word for word, digits in NUMBER_WORDS.items()}
_LABEL_ENDING = re.compile(r"(?:-free)? (?:food|service|number|address)$")


class Phrasings:
    def __init__(self, split: str) -> None:
        tables = tomllib.loads((files(__package__) / "written" / f"{split}.toml").read_text("utf-8"))
        self._lists = dict(_flattened(tables))

    def options(self, *keys: str) -> list[str]:
        return [text for key in keys for text in self._lists.get(key, ())]

    def pick(self, key: str, rng: Random) -> str:
        return rng.choice(self._lists[key])

    def about(self, field: Field) -> str:
        """The key of the paraphrases that suit a field, if there are any."""
        return f"about.{_LABEL_ENDING.sub('', field.label).replace(' ', '_')}"

    def unheld(self, domain: Domain, is_question: bool, rng: Random) -> Unheld:
        """Each phrasing lists the words that a field which could answer it would have."""
        fields = " ".join(
            f"{field.key} {field.label} {' '.join(field.words)}" for field in domain.fields.values()
        )
        kind = "question" if is_question else "wish"
        texts = self.options(f"unheld.{domain.noun}.{kind}") or self.options(f"unheld.any.{kind}")
        entries = (text.partition(": ") for text in texts)
        usable = [words for signs, _, words in entries if not any(sign in fields for sign in signs.split())]
        return Unheld(domain.key, rng.choice(usable), is_question)


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def number_blanks(number: float) -> dict[str, str]:
    def word(value: float) -> str:
        return _WORD_FOR.get(int(value), f"{value:g}") if value == int(value) else f"{value:g}"

    return {"n": f"{number:g}", "word": word(number), "less": word(number - 1), "n_less": f"{number - 1:g}"}


def date_keys(day: date, today: date) -> list[str]:
    """Those of the ways to give a date that are true of this one, and that leave no doubt."""
    ahead = (day - today).days
    cases = {
        "tomorrow": ahead == 1,
        "in_two_days": ahead == 2,
        "in_days": 2 < ahead < 7,
        "weekday": 0 < ahead < 7,
        "this_week": 1 < ahead < 7 - today.weekday(),
        "in_a_week": ahead == 7,
        "day_of_month": 1 < ahead < 27,
        "any": ahead > 2,
    }
    return [f"date.{case}" for case, is_so in cases.items() if is_so]


def date_blanks(day: date, today: date, locale: str) -> dict[str, str]:
    suffix = "th" if 11 <= day.day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return {
        **number_blanks((day - today).days),
        "weekday": calendar.day_name[day.weekday()],
        "wkd": calendar.day_abbr[day.weekday()],
        "month": calendar.month_name[day.month],
        "mon": calendar.month_abbr[day.month],
        "day": str(day.day),
        "nth": f"{day.day}{suffix}",
        "figures": f"{day.month}/{day.day}" if locale.endswith("US") else f"{day:%d/%m}",
    }


def time_keys(time: str) -> list[str]:
    case = {"00": "hour", "15": "quarter_past", "30": "half", "45": "quarter_to"}.get(time[3:])
    return ["time.any", *(["time.noon"] if time == "12:00" else [f"time.{case}"] if case else [])]


def time_blanks(time: str) -> dict[str, str]:
    hour = int(time[:2])
    return {
        "clock": time,
        "h": str((hour - 1) % 12 + 1),
        "hour": _WORD_FOR[(hour - 1) % 12 + 1],
        "next": _WORD_FOR[hour % 12 + 1],
        "mm": time[3:],
        "ampm": "am" if hour < 12 else "pm",
        "part": "in the morning" if hour < 12 else "in the afternoon" if hour < 18 else "in the evening",
    }
