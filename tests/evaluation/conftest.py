import pytest

from service.agent.agent import Agent
from service.database import load_town
from service.wording import Writer
from tests.tiny_corpus import write_tiny_corpus
from training.data.corpus import load_corpus


@pytest.fixture(scope="package")
def town():
    return load_town("sample")


@pytest.fixture(scope="package")
def understanding_agent(town):
    """It has no tracker, and must be handed each message's meaning."""
    return Agent(town, None, None, Writer({}, "cpu"), {}, "cpu")


@pytest.fixture(scope="package")
def data(tmp_path_factory):
    return write_tiny_corpus(tmp_path_factory.mktemp("corpus"), train=0, dev=5, test=10)


@pytest.fixture(scope="package")
def corpus(data):
    return load_corpus(data)
