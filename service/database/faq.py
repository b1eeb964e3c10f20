"""The operator's own answers."""

from typing import NamedTuple


class FaqEntry(NamedTuple):
    name: str  # as in `Row.name`; empty for the whole town
    question: str
    answer: str
