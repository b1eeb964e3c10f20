import pytest

from tests.dialogue.talk import Talk, table


@pytest.fixture
def talk():
    return Talk()


@pytest.fixture
def booked(talk):
    """With a table at Forno Rosso for 2 on Friday at 18:00."""
    assert talk.say(table()) == "done ask_more"
    return talk
