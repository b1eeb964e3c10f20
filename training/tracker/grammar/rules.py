"""The rules of `phrases/`: ways to say one thing, with what they are about and what they mean."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from training.tracker.grammar.notation import Split, held_out

_WEIGHTED = re.compile(r"(\d+)x (.*)")


class Rule(NamedTuple):
    about: tuple[str, ...]  # names in `subjects.SUBJECTS`
    means: tuple[str, ...]  # names in `meanings.MEANINGS`
    lines: tuple[str, ...]  # each as many times as its weight


@cache
def load_rules(split: Split) -> dict[str, Rule]:
    files = sorted((Path(__file__).parent / "phrases").glob("*.toml"))
    tables = tomllib.loads("\n".join(file.read_text("utf-8") for file in files))
    return {
        name: Rule(
            tuple(table.get("about", "").split()),
            tuple(table.get("means", "").split()),
            _lines(table["say"].strip().splitlines(), split),
        )
        for name, table in tables.items()
    }


def _lines(lines: list[str], split: Split) -> tuple[str, ...]:
    """A weighted line is structure, or too common to do without, so it is never held out."""
    held = held_out(line for line in lines if not _WEIGHTED.match(line))
    if held and split != "all":
        lines = [line for line in lines if (line in held) == (split == "dev")]
    weighted: list[str] = []
    for line in lines:
        match = _WEIGHTED.match(line)
        weighted += [match[2]] * int(match[1]) if match else [line]
    return tuple(weighted)
