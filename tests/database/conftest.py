import json
import os
from itertools import count
from pathlib import Path

import pytest

from service.database import load_town


@pytest.fixture
def folder_of(tmp_path):
    """`folder_of({"cafes.csv": content})`, where the content is bytes, text, or anything to write as JSON."""
    numbers = count()

    def write(files):
        folder = tmp_path / str(next(numbers)) / "fenton"
        folder.mkdir(parents=True)
        for name, content in files.items():
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return folder

    return write


@pytest.fixture
def town_of(folder_of):
    return lambda files: load_town(folder_of(files))


@pytest.fixture(scope="session")
def sample():
    return load_town("sample")


@pytest.fixture(scope="session")
def cambridge():
    folder = Path(os.environ.get("CONCIERGE_DATA", "/nonexistent"), "db")
    if not folder.is_dir():
        pytest.skip("needs MultiWOZ's db/ in CONCIERGE_DATA")
    return load_town(folder)
