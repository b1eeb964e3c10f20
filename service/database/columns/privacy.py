"""Which columns are held back. Any doubt goes against serving one, and a line in town.toml settles it."""

import json
import re
from collections import Counter
from collections.abc import Mapping

from service.database.columns.fields import Source, kind_of
from service.database.text import words_of
from service.schema import Kind, Role
from service.schema.public import is_internal, is_public_heading

INTERNAL = "its heading marks it as internal"
UNVOUCHED = "it holds free text, contacts or ids under no usual public heading"
EARLIER = "it was held back before this reload"

_CONTACT = re.compile(r"\w@\w|\d(?:[ ()-]{0,2}\d){8}")
_WAYS_TO_CONTACT = (Role.PHONE, Role.EMAIL, Role.WEBSITE)


def looks_internal(column: str) -> bool:
    return is_internal(" ".join(words_of(column)))


def is_unvouched(source: Source, noun: str, is_nested: bool) -> bool:
    """`is_nested` is for a JSON column that holds objects, in which there may be anything."""
    words, _, usual = source.heading
    if (usual.pattern and not usual.is_guarded) or is_public_heading(_bare(words, noun)):
        return False
    if is_nested or not source.texts:
        return is_nested
    counts = Counter(source.texts.values())
    kind, role = kind_of(source.heading, counts)
    if words == "contact":  # A venue's own number, or the name of someone who works there.
        return role not in _WAYS_TO_CONTACT
    return kind is Kind.TEXT or (kind in (Kind.CHOICE, Kind.FLAG) and any(map(_CONTACT.search, counts)))


def _bare(words: str, noun: str) -> str:
    """The second "Library phone" of libraries.csv is a phone."""
    return re.sub(rf"^{re.escape(noun)} | \d$", "", words)


def table_header(*keys: str) -> str:
    """A line that can be added at the end of town.toml."""
    parts = (
        key if re.fullmatch(r"[\w-]+", key, re.ASCII) else json.dumps(key, ensure_ascii=False) for key in keys
    )
    return f"[{'.'.join(parts)}]"


def how_to_serve(domain: str, reasons: Mapping[str, str]) -> str:
    lines = (
        f"\n    {table_header('domains', domain, 'fields', column)}  # {why}"
        for column, why in reasons.items()
    )
    return "these columns are held back. To serve one to visitors, add its line to town.toml:" + "".join(
        lines
    )
