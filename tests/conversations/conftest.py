import pytest

from service.agent.agent import Agent
from service.database import load_town


@pytest.fixture(scope="package")
def agent():
    return Agent.load(load_town("sample"), device="cpu")
