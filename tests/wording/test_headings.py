"""What a reply says of a column that nobody has described."""

import pytest

from service.database import load_town
from service.wording.facts import fact_topics
from service.wording.topic import Need


def forms(town, domain, key):
    [topic] = fact_topics(town, town.schema[domain], town.rows(domain)[0], [key], Need.OWED)
    return [phrase.text for phrase in topic.phrases.values()]


@pytest.mark.parametrize(
    ("heading", "cell", "said"),
    [
        ("Floodlit", "yes", "has floodlit facilities"),
        ("free on Sundays", "no", "has no free-on-Sundays status"),
        ("Secure", "yes", "has secure status"),
        ("Near beach", "yes", "has near-beach status"),
        ("NHS patients", "yes", "has provision for NHS patients"),
        ("Accepting new patients", "no", "has no provision for new patients"),
        ("Booking required", "yes", "has a booking requirement"),
        ("24/7", "yes", "has 24-hour opening"),
        ("ev_charging", "yes", "has EV charging"),
        ("CCTV", "yes", "has CCTV"),
        ("HDMI projector", "no", "has no HDMI projector"),
        ("GAMES TABLE", "yes", "has a games table"),
        ("X-ray machine", "yes", "has an x-ray machine"),
        ("spaces", "600", "has 600 spaces"),
        ("spaces", "600 spaces", "number of spaces is 600"),
        ("Disabled spaces", "4 spaces", "has 4 disabled spaces"),
        ("No. of pitches", "1", "has 1 pitch"),
        ("Number of EV chargers", "4", "has 4 EV chargers"),
        ("Max stay", "2 hours", "has a max stay of 2 hours"),
    ],
)
def test_a_heading_reads_as_english(tmp_path, heading, cell, said):
    (tmp_path / "sites.csv").write_text(f"name,{heading}\nOak,{cell}\n")
    assert said in forms(load_town(tmp_path), "site", heading)


def test_each_form_of_a_fare_says_that_it_is_for_one_ticket():
    said = forms(load_town("sample"), "train", "price")
    assert said == [
        "costs £5.50 per ticket",
        "costing £5.50 per ticket",
        "price per ticket is £5.50",
    ]
