"""The written phrasings of one split."""

import re
import tomllib
from collections.abc import Iterator, Mapping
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
