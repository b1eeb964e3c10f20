"""The public corpora besides MultiWOZ: where they come from, and how they are read."""

import csv
import hashlib
import os
import zipfile
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

import msgspec
import typer

from service.errors import ConciergeError

T = TypeVar("T")

RAW_URL = "https://raw.githubusercontent.com"
FOLDER = "outside"
ARCHIVES = ("corpora.zip", "people.zip")

OutsideOption = Annotated[
    Path | None,
    typer.Option(
        envvar="CONCIERGE_OUTSIDE",
        help=f"The other corpora: a folder, or a zip of it. By default, `{FOLDER}` beside the data folder.",
    ),
]


class Source(NamedTuple):
    file: str  # its place in our folder
    repository: str
    commit: str
    path: str
    sha256: str

    @property
    def url(self) -> str:
        return f"{RAW_URL}/{self.repository}/{self.commit}/{self.path}"


def sources() -> Iterator[Source]:
    lines = (files("training.data") / "outside.tsv").read_text("utf-8").splitlines()
    return (Source(**row) for row in csv.DictReader(lines, delimiter="\t"))


class Outside:
    """Files by their place in one of the folders or zips, such as `clinc150/data_full.json`."""

    def __init__(self, *roots: Traversable) -> None:
        self._roots = roots

    def read(self, name: str, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(self.read_bytes(name).decode("utf-8-sig"), type=kind)
        except msgspec.DecodeError as error:
            raise ConciergeError(f"cannot read {self._entry(name)}: {error}") from error

    def read_bytes(self, name: str) -> bytes:
        entry = self._entry(name)
        try:
            return entry.read_bytes()
        except (OSError, KeyError, zipfile.BadZipFile) as error:
            raise ConciergeError(f"cannot read {entry}: {error}") from error

    def names(self, folder: str) -> list[str]:
        entry = self._entry(folder)
        if not entry.is_dir():
            raise ConciergeError(f"no {entry}; `concierge-train download` fetches it")
        return sorted(f"{folder}/{child.name}" for child in entry.iterdir())

    @property
    def fingerprint(self) -> str:
        """Of which pinned files are present."""
        present = (source.sha256 for source in sources() if self._entry(source.file).is_file())
        return hashlib.sha256("".join(present).encode()).hexdigest()[:16]

    def _entry(self, name: str) -> Traversable:
        """In the first root that has it, or else where the last would have it."""
        entries = [root.joinpath(name) for root in self._roots]
        return next((entry for entry in entries if entry.is_file() or entry.is_dir()), entries[-1])


def beside(data: Path) -> Path:
    """Where the corpora go, given MultiWOZ's folder or zip."""
    return (data.parent if data.is_file() else data).resolve().parent / FOLDER


def load_outside(path: Path | None = None, data: Path | None = None) -> Outside:
    """From `path`, else CONCIERGE_OUTSIDE, else beside `data` or CONCIERGE_DATA."""
    data = data or Path(os.environ.get("CONCIERGE_DATA") or "data")
    path = path or Path(os.environ.get("CONCIERGE_OUTSIDE") or beside(data))
    folder = path if path.is_dir() else path.parent
    archives = [zipfile.Path(folder / name) for name in ARCHIVES if zipfile.is_zipfile(folder / name)]
    if path.is_dir():
        return Outside(*archives, path)
    if zipfile.is_zipfile(path):
        return Outside(zipfile.Path(path), *archives)
    raise ConciergeError(f"no folder or zip of corpora at {path}; `concierge-train download` fetches them")
