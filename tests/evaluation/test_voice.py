"""The words in which the simulated user speaks."""

import tomllib
from datetime import date
from importlib.resources import files
from random import Random

from training.evaluation.simulation.phrasings import Phrasings, date_blanks, date_keys, time_blanks

TODAY = date(2027, 3, 9)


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


def test_a_date_is_put_only_in_ways_that_are_true_of_it():
    assert date_keys(date(2027, 3, 10), TODAY) == ["date.tomorrow", "date.weekday"]
    assert date_keys(date(2027, 3, 16), TODAY) == ["date.in_a_week", "date.day_of_month", "date.any"]
    blanks = [date_blanks(date(2027, 3, 22), TODAY, locale) for locale in ("en_GB", "en_US")]
    assert [(each["nth"], each["figures"]) for each in blanks] == [("22nd", "22/03"), ("22nd", "3/22")]
    assert "quarter to {next} {part}".format(**time_blanks("12:45")) == "quarter to one in the afternoon"


def test_no_table_holds_what_is_drawn_as_unheld(town):
    drawn = {Phrasings("dev").unheld(town.schema["hotel"], False, Random(seed)).words for seed in range(30)}
    assert "with a swimming pool" in drawn
    assert not any("pets" in words for words in drawn)
