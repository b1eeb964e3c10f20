"""Loads MultiWOZ 2.1 in its official layout."""

import hashlib
import zipfile
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.resources.abc import Traversable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import msgspec

from service.database import Town, load_town
from service.errors import ConciergeError
from training.data.annotations import AnnotationReader
from training.data.dialogue import Dialogue
from training.data.tables import read_database, table_file

Split = Literal["train", "dev", "test"]

PINNED_TABLES = "db"
_DIALOGUES = "data.json"
_SPLIT_LISTS: Mapping[Split, str] = {"dev": "valListFile.txt", "test": "testListFile.txt"}
_SEARCH_DEPTH = 3  # a folder of corpora, a corpus, and its MultiWOZ_2.1


class Corpus:
    """The dialogues and their database. Each split is decoded when it is first used."""

    def __init__(self, folder: Traversable, tables: Traversable) -> None:
        self._source = folder / _DIALOGUES
        self._tables = tables
        self.database = read_database(tables)
        try:
            self._bytes = self._source.read_bytes()
            self._encoded = msgspec.json.decode(self._bytes, type=dict[str, msgspec.Raw])
            self._split_of = {
                name: split
                for split, listing in _SPLIT_LISTS.items()
                for name in (folder / listing).read_text("utf-8").split()
            }
        except (OSError, ValueError, zipfile.BadZipFile) as error:
            raise ConciergeError(f"cannot read the corpus in {folder}: {error}") from error

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self._bytes).hexdigest()[:16]

    @cached_property
    def town(self) -> Town:
        """The database as the service loads it."""
        with TemporaryDirectory() as scratch:
            return load_town(self.write_tables(Path(scratch, "cambridge")))

    def write_tables(self, folder: Path) -> Path:
        folder.mkdir()
        for domain in self.database.domains:
            file = table_file(self._tables, domain)
            (folder / file.name).write_bytes(file.read_bytes())
        return folder

    @cached_property
    def train(self) -> list[Dialogue]:
        return self._decode("train")

    @cached_property
    def dev(self) -> list[Dialogue]:
        return self._decode("dev")

    @cached_property
    def test(self) -> list[Dialogue]:
        return self._decode("test")

    def split(self, name: Split) -> list[Dialogue]:
        return self.train if name == "train" else self.dev if name == "dev" else self.test

    def _decode(self, split: Split) -> list[Dialogue]:
        reader = AnnotationReader(self.database)
        dialogues = []
        for name, encoded in self._encoded.items():
            if self._split_of.get(name, "train") == split:
                try:
                    dialogues.append(reader.dialogue(name, encoded))
                except msgspec.DecodeError as error:
                    raise ConciergeError(f"{self._source}, dialogue {name}: {error}") from error
        return dialogues


def load_corpus(path: Path) -> Corpus:
    """Reads the corpus zip, its unpacked folder, or a folder that holds either."""
    if not path.exists():
        raise ConciergeError(f"no corpus at {path}: no such file or folder")
    for folder in folders_below(path, _SEARCH_DEPTH):
        if all((folder / name).is_file() for name in (_DIALOGUES, *_SPLIT_LISTS.values())):
            return Corpus(folder, _tables(folder, path if path.is_dir() else path.parent))
    raise ConciergeError(
        f"no MultiWOZ corpus in {path}: expected {_DIALOGUES}, {' and '.join(_SPLIT_LISTS.values())} "
        "in a folder or zip; `concierge-train download` fetches one"
    )


def _tables(folder: Traversable, home: Path) -> Traversable:
    try:
        read_database(folder)
    except ConciergeError:
        # Upstream repaired its tables after it had built the archive, so `download` saves them beside it.
        if not (home / PINNED_TABLES).is_dir():
            raise
        return home / PINNED_TABLES
    return folder


def folders_below(entry: Traversable, depth: int) -> Iterator[Traversable]:
    """The entry and the folders below it, with each zip file taken as a folder."""
    if isinstance(entry, Path) and entry.is_file() and zipfile.is_zipfile(entry):
        entry = zipfile.Path(entry)
    if entry.is_dir():
        yield entry
        if depth > 1:
            for child in sorted(entry.iterdir(), key=lambda child: child.name):
                yield from folders_below(child, depth - 1)
