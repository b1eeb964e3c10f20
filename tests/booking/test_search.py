import pytest

from service.booking.record import Booking
from service.engine.ledger import Filter

BOOKING = Booking("K7M2PQ4X", "restaurant", "Café No. 9", {"person": "Zoë O'Neil", "phone": "01632 960 123"})


@pytest.mark.parametrize("search", ["zoe", "ONEIL cafe", "01632-960123", "k7m2", "no_9"])
def test_a_search_ignores_case_accents_spaces_and_punctuation(search):
    assert Filter(search=search).admits(BOOKING)


@pytest.mark.parametrize("search", ["zoe smith", "neil01632"])
def test_every_word_must_lie_within_one_detail(search):
    assert not Filter(search=search).admits(BOOKING)
