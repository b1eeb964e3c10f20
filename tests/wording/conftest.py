import random

import pytest

from tests.dialogue.random_commands import random_message
from tests.dialogue.talk import Talk


@pytest.fixture(scope="session")
def planned():
    """The plans of random conversations in the sample town."""
    plans = []
    for seed in range(25):
        rng, talk = random.Random(seed), Talk(has_operator=seed % 4 == 0)
        for _ in range(16):
            talk.say(random_message(rng, talk), choose=rng.choice)
            plans.append(talk.decision.plans)
    return plans
