import json
from pathlib import Path

import pytest

from training.data.tables import open_database


@pytest.fixture
def town(tmp_path: Path):
    """Opens a folder that holds the given tables: `town(hotel=[{...}])`."""

    def build(**tables):
        for domain, rows in tables.items():
            (tmp_path / f"{domain}_db.json").write_text(json.dumps(rows), encoding="utf-8")
        return open_database(str(tmp_path))

    return build


@pytest.fixture(scope="session")
def train():
    def build(leaves, arrives, **fields):
        route = {"trainID": "TR1", "day": "monday", "departure": "cambridge", "destination": "ely"}
        return {**route, "leaveAt": leaves, "arriveBy": arrives, **fields}

    return build
