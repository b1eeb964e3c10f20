import pytest

from service.database import load_town
from service.dialogue.agent import Agent


@pytest.fixture(scope="package")
def agent():
    return Agent.load(load_town("sample"), device="cpu")
