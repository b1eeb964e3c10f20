"""Everyday words for values that many towns have.

Before each colon are names that a town may give the value; any of them, or of the phrases after it, then
stands for it. A phrase that is itself a value of the field keeps its own meaning.
"""

from collections.abc import Iterator, Sequence

from service.schema import Field, Role
from service.understanding.marks.words import stems

_GROUPS = """
    centre, city centre, town centre, central, downtown: centrally, middle of town, middle of the city
    centre: middle of the town, heart of town, heart of the city
    north: northern, northside
    south: southern, southside
    east: eastern, eastside
    west: western, westside

    cheap, inexpensive, budget: cheaply, cheaper, cheapest, cheapish, inexpensively, affordable, low cost
    cheap, inexpensive, budget: low price, low priced, lower priced, economical, economy, low end, bargain
    cheap, inexpensive, budget: low budget, budget friendly, wallet friendly
    moderate, mid range: moderately, mid price, mid priced, medium, average, reasonable, reasonably, modest
    moderate, mid range: modestly, middle of the road, middle range, middling, mid level, mid tier, mid market
    expensive, luxury, upscale: expensively, pricey, pricy, pricier, upmarket, high end, fancy, fancier, posh
    expensive, luxury, upscale: luxurious, costly, high price, high priced, fine dining, premium, top end
    expensive, luxury, upscale: swanky, classy, lavish, deluxe, high class, top of the range, top dollar
    expensive, luxury, upscale: too dear, very dear, too steep, extravagant, overpriced, spendy

    guesthouse, bed and breakfast: b and b, b and bs, bnb
    architecture: architectural, church, cathedral, historic building, old building
    boat, boating: punting, punt, boat trip, boat ride, boat tour
    cinema, movie theatre: movie, film, the pictures
    college, university:
    concert hall: concert, live music, music venue
    multiple sports, mutliple sports, sports centre: sport, sporting, multi sport
    museum: gallery, art gallery, exhibition
    gallery, art gallery:
    nightclub: club, clubbing, nightlife, disco, dancing, dance club
    park: garden, green space
    swimming pool, pool: swim, swimming
    theatre: a play, a show

    asian oriental, asian, oriental:
    british, english:
    gastropub, pub: pub food, pub grub
    indian: curry
    italian: pizza, pasta
    pizza: pizzeria
    japanese: sushi
    mexican: taco, burrito
    north american, american: burger
    burger, hamburger:
    barbecue, bbq, barbeque:
    coffee shop, cafe: coffee
    steak house, steak:
    seafood: fish
    spanish: tapas
    vegetarian: veggie

    emergency department, accident and emergency: emergency, emergency room, a and e, casualty
"""
_PRICES = ("cheap", "moderate", "expensive")


def _read_groups() -> dict[str, list[str]]:
    phrases: dict[str, list[str]] = {}
    for line in filter(str.strip, _GROUPS.splitlines()):
        for name in line.partition(":")[0].split(","):
            phrases.setdefault(_key(name), []).extend(filter(str.strip, line.replace(":", ",").split(",")))
    return {key: list(dict.fromkeys(map(str.strip, group))) for key, group in phrases.items()}


def _key(phrase: str) -> str:
    return "".join(stems(phrase))


_PHRASES = _read_groups()


def synonyms(field: Field, values: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each phrase, with a value that it stands for."""
    names = [(_key(name), value) for value in values for name in (value, *field.aliases.get(value, ()))]
    own = {key for key, _ in names}
    if (
        field.role is Role.PRICE and len(ranks := field.ranks) > 1 and own.isdisjoint(_PRICES)
    ):  # "£" to "££££"
        names += [
            ("cheap", ranks[0]),
            *(("moderate", rank) for rank in ranks[1:-1]),
            ("expensive", ranks[-1]),
        ]
    for key, value in names:
        yield from ((phrase, value) for phrase in _PHRASES.get(key, ()) if _key(phrase) not in own)
