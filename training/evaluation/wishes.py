"""Measures search by meaning, on model-written wishes for the sample town. Some have no row that fits."""

import csv
import re
from datetime import datetime
from importlib import resources
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from service.database import Town, load_town
from service.dialogue.commands import Unheld
from service.dialogue.heard import Commands
from service.inference.bundle import SHIPPED_BUNDLES, load_bundle
from service.schema import Role
from service.understanding.context import Context
from service.understanding.prose import Prose
from service.understanding.tracker import Tracker
from training.evaluation.reporting import percent, print_table


class Scores(NamedTuple):
    found: float  # of the wishes that some row fits, the percentage whose first row does
    misled: float  # of all the wishes, the percentage whose first row does not fit
    failures: list[str]


def measure(prose: Prose, town: Town) -> Scores:
    """A row fits if its prose matches the wish's pattern. The search never sees the patterns."""
    _, *cases = csv.reader(
        (resources.files(__package__) / "wishes.tsv").read_text().splitlines(), delimiter="\t"
    )
    found = misled = 0
    failures = []
    for domain, words, pattern in cases:
        (wish,) = Commands(prose.fitted([Unheld(domain, words, False)], Context(datetime.min))).of(Unheld)
        row = town.row(wish.fits[0].row) if wish.fits else None
        texts = [row.value(town.schema[domain].field_for(Role.DESCRIPTION))] if row else []
        texts += [entry.answer for entry in town.faq if row and entry.name == row.name]
        is_fitting = pattern != "-" and any(re.search(pattern, str(text)) for text in texts)
        found, misled = found + is_fitting, misled + (row is not None and not is_fitting)
        if not is_fitting and (row or pattern != "-"):
            failures.append(f"{words}: {wish.fits[0].words if row else 'nothing'}")
    return Scores(
        percent(found, sum(case[2] != "-" for case in cases)), percent(misled, len(cases)), failures
    )


def measure_wishes(
    bundle: Annotated[Path, typer.Option(help="The tracker's folder.")] = SHIPPED_BUNDLES / "tracker",
) -> None:
    """Measure how often a wish finds a row whose prose fits it, and how often one whose prose does not."""
    town = load_town("sample")
    scores = measure(Tracker(load_bundle(bundle), "cpu").reader(town).prose, town)
    print_table(
        ("wishes", "%"), [("find a row that fits", scores.found), ("get one that does not", scores.misled)]
    )
    print(*scores.failures, sep="\n")
