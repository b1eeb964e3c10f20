"""The words in which the simulated user speaks."""

import tomllib
from importlib.resources import files
from random import Random

from training.evaluation.simulation.phrasings import Phrasings


def sentences(table):
    for value in table.values():
        yield from sentences(value) if isinstance(value, dict) else value


def test_the_halves_share_only_bare_forms():
    folder = files("training.evaluation.simulation") / "written"
    dev, test = (
        set(sentences(tomllib.loads((folder / f"{half}.toml").read_text("utf-8"))))
        for half in ("dev", "test")
    )
    assert len(dev & test) < 0.05 * len(test)


def test_no_table_holds_what_is_drawn_as_unheld(town):
    drawn = {Phrasings("dev").unheld(town.schema["hotel"], False, Random(seed)).words for seed in range(30)}
    assert "with a swimming pool" in drawn
    assert not any("pets" in words for words in drawn)
