"""Real towns, from their untouched files. The files are not the project's, so tests skip without them."""

import os
import shutil
import zipfile
from fnmatch import fnmatch
from pathlib import Path

import pytest

FILES = {
    "berkeley": "berkeley/*.csv",
    "rome": "rome/*.geojson",
    "trafford": "trafford/trafford_libraries.csv",
    "bart": "bart/bart.zip",
    "gtfs-sample": "gtfs-sample/*.zip",
}
BART_NOW = "2018-06-12T09:00"  # for CONCIERGE_NOW: the feed runs from 2018-05-26 to 2019-07-01


def lay_out(town: str, parent: Path) -> Path:
    """Makes the folder that an operator would give to `--db`."""
    data = os.environ.get("CONCIERGE_DATA")
    source = Path(data or "").parent / "outside" / "towns.zip"
    if not data or not source.is_file():
        pytest.skip("needs ../outside/towns.zip beside CONCIERGE_DATA")
    folder = parent / town
    folder.mkdir(parents=True)
    with zipfile.ZipFile(source) as archive:
        for name in archive.namelist():
            if fnmatch(name, FILES[town]):
                (folder / Path(name).name).write_bytes(archive.read(name))
    for config in Path(__file__).with_name(town).glob("town.toml"):
        shutil.copy(config, folder)
    return folder
