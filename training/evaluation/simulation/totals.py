"""Whether a reply's sums are right."""

import math
import re
from collections.abc import Iterator, Sequence

from service.booking.record import Request
from service.schema.details import PEOPLE, ROOMS, STAY

_AMOUNT = r"\d[\d,]*(?:\.\d+)?"
_TOTAL = re.compile(
    rf"(?P<read_back>which )?comes to (?P<total>\D{{0,3}}(?P<amount>{_AMOUNT})(?: \w+)?)"
    r"(?: \((?P<counts>[^)]+?) at (?P<rate>[^)]+)\))?"
)
_SUM = re.compile(rf"; that makes \D{{0,3}}({_AMOUNT})(?: \w+)? in all")
_SHARE = re.compile(rf", or (?:roughly )?\D{{0,3}}({_AMOUNT})(?: \w+)? a head")


def mistakes(text: str, requests: Sequence[Request]) -> Iterator[str]:
    """`requests` are those that the text reads back, whose totals must count what they hold."""
    totals = list(_TOTAL.finditer(text))
    for total in (each for each in totals if each["rate"]):
        counts, (amount,) = _numbers(total["counts"]), _numbers(total["amount"])
        is_right = math.isclose(math.prod([*counts, *_numbers(total["rate"])]), amount, abs_tol=0.005)
        if not is_right or (
            total["read_back"] and not any(_is_of(total["counts"], each) for each in requests)
        ):
            yield total[0]
    whole = sum(_numbers(each["amount"])[0] for each in totals if not each["read_back"])
    if (found := _SUM.search(text)) and not math.isclose(whole, _numbers(found[1])[0]):
        yield found[0]
    if found := _SHARE.search(text):
        shares = (whole / party for party in range(2, (PEOPLE.limit or 0) + 1))
        if not any(math.isclose(each, _numbers(found[1])[0], abs_tol=0.01) for each in shares):
            yield found[0]


def as_prices(text: str) -> str:
    """With each total put as the price that it rests on, which a row can bear out."""
    text = _SUM.sub("", _SHARE.sub("", text))
    return _TOTAL.sub(lambda found: f"costs {found['rate'] or found['total']}", text)


def _is_of(counts: str, request: Request) -> bool:
    details = {"night": STAY.key, "room": ROOMS.key, "day": "days"}  # no booking holds days, so it is for one
    return all(
        request.details.get(details.get(noun, PEOPLE.key), "1") == number
        for number, noun in re.findall(r"(\d+) (\w+?)s?\b", counts)
    )


def _numbers(text: str) -> list[float]:
    return [float(each.replace(",", "")) for each in re.findall(_AMOUNT, text)]
