"""Which names of files and columns are meant for visitors. `public.toml` lists them."""

import re
from functools import cache
from importlib.resources import files

import msgspec

from service.schema.nouns import singularise

_LONGEST_KIND = 3  # words
_WHERE = re.compile(r" (in|near|around|at|by) .+")


class _Public(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    internal: str
    headings: str
    filler: str
    personal: str
    kinds: str


@cache
def _public() -> _Public:
    public = msgspec.toml.decode(files(__package__).joinpath("public.toml").read_bytes(), type=_Public)
    patterns = {key: getattr(public, key).replace("\n", "") for key in ("internal", "headings")}
    return msgspec.structs.replace(public, **patterns)


def is_internal(words: str) -> bool:
    return re.search(rf"\b(?:{_public().internal})\b", words) is not None


def is_public_heading(words: str) -> bool:
    return re.fullmatch(_public().headings, words) is not None


def is_known_kind(words: str) -> bool:
    """So are "fenton libraries 2026" and "pubs in fenton", but not "hotel guests" or "staff events"."""
    public = _public()
    name = re.sub(rf"( ({public.filler}))+$", "", _WHERE.sub("", words)).split()
    for start in range(max(0, len(name) - _LONGEST_KIND), len(name)):
        kind = name[start:]
        if {"_".join(kind), "_".join(map(singularise, kind))} & set(public.kinds.split()):
            rest = words.replace(" ".join(kind), "")
            return not (is_internal(rest) or re.search(rf"\b({public.personal})\b", rest))
    return False
