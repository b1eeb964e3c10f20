"""Which columns are held back. Any doubt goes against serving one, and a line in town.toml settles it."""

import json
import re
from collections.abc import Collection, Iterable, Mapping

from service.database.columns.column import Column
from service.database.columns.kinds import recognise
from service.database.text import squash, words_of
from service.schema import Kind, Role
from service.schema.public import is_internal, is_public_heading

INTERNAL = "its heading marks it as internal"
UNVOUCHED = "it holds free text, contacts or ids under no usual public heading"
EARLIER = "it was held back before this reload"

_CONTACT = re.compile(r"\w@\w|\d(?:[ ()-]{0,2}\d){8}")
_WAYS_TO_CONTACT = (Role.PHONE, Role.EMAIL, Role.WEBSITE)


def looks_internal(heading: str) -> bool:
    return is_internal(" ".join(words_of(heading)))


def marked(
    headings: Iterable[str], noun: str, named: Collection[str], withheld: Collection[str]
) -> dict[str, str]:
    """Those that are held back whatever they hold, with the reason. `named` and `withheld` are squashed."""
    reasons = {}
    for heading in headings:
        is_own = " ".join(words_of(heading)) in (noun, f"{noun} name")  # "Member name", of members
        if looks_internal(heading) and not is_own and squash(heading) not in named:
            reasons[heading] = INTERNAL
        elif squash(heading) in withheld:
            reasons[heading] = EARLIER
    return reasons


def is_unvouched(column: Column, noun: str, nested: Collection[str]) -> bool:
    """`nested` are the JSON columns that hold objects, in which there may be anything."""
    bare = re.sub(rf"^{re.escape(noun)} | \d$", "", column.words)  # The second "Library phone" is a phone.
    is_usual = column.usual.pattern and not column.usual.is_guarded
    if column.is_name or column.is_merged or is_usual or is_public_heading(bare):
        return False
    if column.heading in nested or not (counts := column.counts):
        return column.heading in nested
    kind, role, _ = recognise(column, counts)
    if column.words == "contact":  # A venue's own number, or the name of someone who works there.
        return role not in _WAYS_TO_CONTACT
    return kind is Kind.TEXT or (kind in (Kind.CHOICE, Kind.FLAG) and any(map(_CONTACT.search, counts)))


def table_header(*keys: str) -> str:
    """A line that can be added at the end of town.toml."""
    parts = (
        key if re.fullmatch(r"[\w-]+", key, re.ASCII) else json.dumps(key, ensure_ascii=False) for key in keys
    )
    return f"[{'.'.join(parts)}]"


def how_to_serve(domain: str, reasons: Mapping[str, str]) -> str:
    lines = (f"    {table_header('domains', domain, 'fields', each)}  # {reasons[each]}" for each in reasons)
    advice = "these columns are held back. To serve one to visitors, add its line to town.toml:"
    return "\n".join([advice, *lines])
