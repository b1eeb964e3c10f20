"""A trained model on disk: a folder of ONNX graphs and vocabularies, described by a manifest."""

import hashlib
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from service.errors import ConciergeError
from service.inference.vocabulary import Vocabulary

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SHIPPED_BUNDLES = Path(__file__).parent.parent / "bundles"


class _Versioned(msgspec.Struct, frozen=True):
    format_version: int


class Manifest(_Versioned, frozen=True):
    architecture: str
    files: dict[str, str]  # name -> SHA-256
    config: dict[str, Any]
    seed: int
    data_fingerprint: str
    scores: dict[str, float]
    layout: str = ""  # of the inputs that the model was trained on; see `layout_of`


@dataclass(frozen=True, slots=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def fingerprint(self) -> str:
        """Changes with the graphs and vocabularies, but not with the bundle's name or scores."""
        return digest(msgspec.json.encode(self.manifest.files, order="sorted"))[:16]

    def require(self, layout: str, command: str) -> None:
        """Refuses a model that was trained on other inputs than this release would give it."""
        if self.manifest.layout != layout:
            raise ConciergeError(
                f"The bundle {self.folder} was built for other inputs than this release gives it. "
                f"Rebuild it with `concierge-train {command} --bundle {shlex.quote(str(self.folder))}`."
            )

    def read(self, file: str) -> bytes:
        """The contents of a file, checked against the manifest."""
        if file not in self.manifest.files:
            raise _damaged(self.folder, f"its manifest does not list {file}")
        content = _read(self.folder, file)
        if digest(content) != self.manifest.files[file]:
            raise _damaged(self.folder, f"{file} does not match the hash in its manifest")
        return content

    def vocabulary(self, name: str) -> Vocabulary:
        try:
            return Vocabulary(msgspec.json.decode(self.read(f"{name}.json"), type=list[str]))
        except msgspec.DecodeError as error:
            raise _damaged(self.folder, f"{name}.json: {error}") from error


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def layout_of(*parts: object) -> str:
    """Identifies a model's inputs by all that gives them their meaning, such as the names of its features."""
    return digest(msgspec.json.encode(parts, order="deterministic"))[:16]


def load_bundle(folder: Path) -> Bundle:
    content = _read(folder, MANIFEST)
    try:
        version = msgspec.json.decode(content, type=_Versioned).format_version
        if version != FORMAT_VERSION:
            raise ConciergeError(
                f"The bundle {folder} has format {version}, and this release reads format {FORMAT_VERSION}."
            )
        return Bundle(folder, msgspec.json.decode(content, type=Manifest))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _damaged(folder, f"{MANIFEST}: {error}") from error


def load_bundles(root: Path | None = None) -> dict[str, Bundle]:
    """The bundles in the subfolders of `root` by name; by default, those that ship in the package."""
    root = root or SHIPPED_BUNDLES
    try:
        folders = sorted(path for path in root.iterdir() if path.is_dir() and not path.name.startswith("."))
    except OSError as error:
        raise ConciergeError(f"Cannot read the bundles in {root}: {error.strerror}.") from error
    if not folders:
        raise ConciergeError(f"There are no bundles in {root}: it should hold one folder for each model.")
    return {folder.name: load_bundle(folder) for folder in folders}


def _read(folder: Path, file: str) -> bytes:
    try:
        return (folder / file).read_bytes()
    except OSError as error:
        raise ConciergeError(f"Cannot read {file} in the bundle {folder}: {error.strerror}.") from error


def _damaged(folder: Path, cause: str) -> ConciergeError:
    return ConciergeError(f"The bundle {folder} is damaged: {cause}.")
