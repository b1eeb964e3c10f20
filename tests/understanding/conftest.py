import pytest

from service.database import load_town
from service.inference.bundle import SHIPPED_BUNDLES, load_bundle
from service.understanding.tracker import Tracker


@pytest.fixture(scope="session")
def tracker_bundle():
    return load_bundle(SHIPPED_BUNDLES / "tracker")


@pytest.fixture(scope="session")
def tracker(tracker_bundle):
    return Tracker(tracker_bundle, "cpu")


@pytest.fixture(scope="session")
def sample_town():
    return load_town("sample")
