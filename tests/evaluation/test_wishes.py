"""Search by meaning, with the shipped encoder."""

from datetime import datetime

import pytest

from service.database import Row, Town
from service.database.prose import SIFTED
from service.dialogue.commands import Constrain, Unheld
from service.inference.bundle import SHIPPED_BUNDLES, load_bundle
from service.schema import Domain, Field, Kind, Role
from service.schema.constraints import exactly
from service.understanding.context import Context
from service.understanding.prose import Prose
from service.understanding.tracker import Tracker
from tests.dialogue.talk import sample_town
from training.evaluation.wishes import measure

START = Context(datetime(2027, 5, 3))


@pytest.fixture(scope="module")
def tracker():
    return Tracker(load_bundle(SHIPPED_BUNDLES / "tracker"), "cpu")


@pytest.fixture(scope="module")
def prose(tracker):
    return tracker.reader(sample_town()).prose


def names(wish):
    return [sample_town().row(fit.row).name for fit in wish.fits]


def test_most_wishes_find_a_row_that_fits_and_few_find_one_that_does_not(prose):
    scores = measure(prose, sample_town())
    assert scores.found >= 85, scores
    assert scores.misled <= 5, scores


def test_an_entry_of_the_faq_is_found_and_quoted(prose):
    (wish,) = prose.fitted([Unheld("restaurant", "a private room", False)], START)
    assert wish.fits[0].words == "Jade Lantern has a private room that seats twelve."


def test_it_keeps_within_the_search(prose):
    french = Constrain("restaurant", "food", exactly("french"))
    _, wish = prose.fitted([french, Unheld("restaurant", "romantic", False)], START)
    assert "chez odile" in names(wish)
    assert {sample_town().row(fit.row).facts["food"] for fit in wish.fits} == {("french",)}


def test_a_question_is_of_the_venue_in_focus(prose):
    (odile,) = sample_town().find("restaurant", {"name": exactly("chez odile")})
    context = Context(START.now, "restaurant", focus={"restaurant": odile})
    asked = [Unheld(None, "is it romantic", True), Unheld(None, "is there karaoke", True)]
    assert [names(each) for each in prose.fitted(asked, context)] == [["chez odile"], []]


def test_a_first_wish_finds_its_own_kind_of_place(prose):
    (wish,) = prose.fitted([Unheld(None, "dinosaurs", True)], START)
    assert (wish.domain, names(wish)[0]) == ("attraction", "the fossil cabinet")


def test_a_large_town_embeds_only_a_few_sentences_for_a_wish(tracker):
    fields = [Field("name", Kind.NAME, "name"), Field("about", Kind.TEXT, "about", Role.DESCRIPTION)]
    texts = [f"Pub number {number} has good beer. The room is plain." for number in range(5000)]
    texts[4321] = "Fine ale. There is karaoke on Fridays."
    rows = [Row("pub", str(n), str(n), {}, {"name": (str(n),), "about": (t,)}) for n, t in enumerate(texts)]
    town = Town.of([Domain("pub", "pub", "pubs", fields={each.key: each for each in fields})], rows)
    embed, embedded = tracker._network.subject, []
    prose = Prose(town, embed, lambda text: embedded.append(text) or embed(text))
    (wish,) = prose.fitted([Unheld("pub", "a room with karaoke", False)], START)
    assert [(fit.row, fit.words) for fit in wish.fits] == [("4321", "There is karaoke on Fridays.")]
    assert len(embedded) <= SIFTED


def test_once_the_prose_is_prepared_a_wish_reads_no_sentence(tracker):
    prose, read = tracker.reader(sample_town()).prose, tracker._network.embed_entry
    read.cache_clear()
    prose.prepare()
    before = read.cache_info().misses
    (wish,) = prose.fitted([Unheld(None, "a log fire", is_question=False)], START)
    assert wish.fits
    assert read.cache_info().misses == before
