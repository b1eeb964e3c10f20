"""What a direct journey costs, from `fare_attributes.txt` and `fare_rules.txt`."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Self

from service.database.gtfs.feed import Feed
from service.database.locales import unit_of_currency


@dataclass(frozen=True, slots=True)
class Fares:
    prices: Mapping[tuple[str, ...], float]  # by agency, route and the zones of both ends, with "" for any
    unit: str

    @classmethod
    def read(cls, feed: Feed) -> Self | None:
        """None where a fare could be wrong: if it goes by the zones passed through, or in two currencies."""
        if "fare_attributes" not in feed:
            return None
        with feed.rows("fare_attributes", ("fare_id", "price", "currency_type"), ("agency_id",)) as rows:
            fares = {fare: (float(price), currency, agency) for fare, price, currency, agency in rows}
        rules = []
        if "fare_rules" in feed:
            with feed.rows(
                "fare_rules", ("fare_id",), ("route_id", "origin_id", "destination_id", "contains_id")
            ) as rows:
                rules = [row for row in rows if row[0] in fares]
        currencies = {currency for _, currency, _ in fares.values()}
        if len(currencies) != 1 or any(rule[-1] for rule in rules) or (not rules and len(fares) > 1):
            return None
        prices: dict[tuple[str, ...], float] = {}
        for fare, *where, _ in rules or [(*fares, "", "", "", "")]:
            price, _, agency = fares[fare]
            prices[agency, *where] = min(price, prices.get((agency, *where), price))
        return cls(prices, unit_of_currency(currencies.pop()))

    def price(self, *journey: str) -> float | None:
        """The cheapest that applies to an agency, a route, and the zones of both ends."""
        rules = product(*((each, "") for each in journey))
        return min((self.prices[rule] for rule in rules if rule in self.prices), default=None)
