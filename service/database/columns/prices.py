"""What other columns say of a price: its currency, or the other end of its range."""

import re
from dataclasses import replace

from service.database.columns import repeats
from service.database.columns.fields import Source, read_heading
from service.database.formats import cells
from service.database.locales import unit_of_currency
from service.schema import Role

_LEAST = re.compile(r"\b(min|minimum|lowest|low|from)\b ?")
_MOST = re.compile(r"\b(max|maximum|highest|high|up to|to)\b ?")
_CURRENCY = re.compile(r"((price|prices) )?(currency|ccy)( code| symbol)?")


def join_ranges(found: dict[str, Source]) -> None:
    """`minPrice` and `maxPrice` are one price, which runs from the one to the other."""
    highs = {_rest(_MOST, each): each for each in found.values()}
    for low in list(found.values()):
        rest = _rest(_LEAST, low)
        if (
            rest
            and rest in highs
            and rest not in found
            and (heading := read_heading(rest)).usual.role is Role.PRICE
        ):
            ends = low.texts, highs[rest].texts
            texts = {
                at: "-".join(dict.fromkeys(end[at] for end in ends if at in end))
                for at in {*ends[0], *ends[1]}
            }
            found[rest] = replace(
                low, key=rest, column=rest, heading=heading._replace(unit=low.heading.unit), texts=texts
            )
            found |= {each.column: repeats.unused(each) for each in (low, highs[rest])}


def _rest(end: re.Pattern[str], source: Source) -> str | None:
    rest, count = end.subn("", source.heading.words)
    return rest.strip() if count else None


def add_currencies(found: dict[str, Source]) -> None:
    """Each row's own, so prices in several currencies are stated and never compared."""
    currency = next((each for each in found.values() if _CURRENCY.fullmatch(each.heading.words)), None)
    prices = [
        s for s in found.values() if s.heading.usual.role is Role.PRICE and "number" in s.heading.usual.kinds
    ]
    if not currency or not prices:
        return
    units = {text: _unit(text) for text in set(currency.texts.values())}
    for source in prices:
        bare = (at for at in currency.texts if re.fullmatch(r"[\d., -]+", source.texts.get(at, "")))
        priced = {at: units[currency.texts[at]].replace("{}", source.texts[at]) for at in bare}
        found[source.column] = replace(source, texts={**source.texts, **priced})
    found[currency.column] = repeats.unused(currency)


def _unit(currency: str) -> str:
    """Of "EUR", "Dollar($)" or "Indian Rupees(Rs.)"."""
    if re.fullmatch(r"[A-Za-z]{3}", currency):
        return unit_of_currency(currency.upper())
    sign = cells.SIGN.search(currency)
    return f"{sign[0]}{{}}" if sign else "{} " + currency.partition("(")[0].strip()
