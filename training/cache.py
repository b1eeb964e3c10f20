"""Examples that are prepared once, and again only when their data or the code that makes them changes."""

import hashlib
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

import msgspec

Prepared = TypeVar("Prepared")


def cache_key(*inputs: object, code: tuple[str, ...]) -> str:
    """Changes with the inputs, such as a corpus's fingerprint and a seed, and with any file of `code`.

    `code` names modules and packages. Put the key in the name of the folder of checkpoints too, so that new
    examples start a new run.
    """
    key = hashlib.sha256(msgspec.json.encode(inputs, order="deterministic"))
    for name in code:
        for path in _files(name):
            key.update(hashlib.sha256(path.read_bytes()).digest())
    return key.hexdigest()[:12]


def prepare_once(path: Path, kind: type[Prepared], key: str, prepare: Callable[[], Prepared]) -> Prepared:
    """What `path` holds, if it was made under this key. If not, `prepare` makes it anew."""
    header = f"{key}\n".encode()
    content = path.read_bytes() if path.exists() else b""
    if not content.startswith(header):
        content = header + msgspec.msgpack.encode(prepare())
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        partial.write_bytes(content)
        partial.replace(path)
    return msgspec.msgpack.decode(memoryview(content)[len(header) :], type=kind)


def _files(name: str) -> list[Path]:
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(name)
    origin = Path(spec.origin)
    if spec.submodule_search_locations is None:
        return [origin]
    return sorted(path for path in origin.parent.rglob("*") if path.is_file() and path.suffix != ".pyc")
