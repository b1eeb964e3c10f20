"""Stops as the stations that passengers know."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from service.database.formats.cells import as_text
from service.database.gtfs.feed import Feed, checked_zone
from service.database.text import WORDS, any_of, fold

_PLATFORM = re.compile(
    r"[ ,-]+\(?(?:(?:platform|track|stand|bay) \w{1,3}|(?:north|south|east|west)bound)\)?$", re.IGNORECASE
)
_QUALIFIER = re.compile(
    r" ?\(.*\)$| (?:(?:rail|railway|train|bus|metro|underground) )?station$", re.IGNORECASE
)
_SHORTENED = re.compile(rf"(?<=\w )({any_of('in_full')})\b\.?")


@dataclass(frozen=True, slots=True)
class Stations:
    """Platforms are one station if they have one parent or one name."""

    names: Sequence[str]
    stops: Mapping[str, int]  # by id
    of_stop: Sequence[int]
    zones: Sequence[str]  # of each stop, for its fares
    timezones: Sequence[str]  # of each stop

    @classmethod
    def read(cls, feed: Feed, timezone: str) -> Self:
        """`timezone` is the agency's. A platform is in its station's, whatever it says itself."""
        stops = {}
        optional = ("parent_station", "zone_id", "stop_timezone")
        with feed.rows("stops", ("stop_id", "stop_name"), optional) as rows:
            for stop, name, parent, zone, local in rows:
                stops[stop] = as_text(name), parent, zone, checked_zone("stop_timezone", local or timezone)
        names: dict[str, tuple[int, str]] = {}
        of_stop = []
        for stop, (name, parent, *_) in stops.items():
            known = stops[parent][0] if parent in stops else _PLATFORM.sub("", name) or stop
            of_stop.append(names.setdefault(fold(known), (len(names), known))[0])
        return cls(
            [name for _, name in names.values()],
            {stop: number for number, stop in enumerate(stops)},
            of_stop,
            [zone for _, _, zone, _ in stops.values()],
            [stops.get(each[1], each)[3] for each in stops.values()],
        )


def short_names(names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Such as "Harbour" for "Harbour/Old Town" and "Mill Street" for "Mill St.", where only one is meant."""
    meanings = defaultdict(set)
    # The operator's name may end most of them, as in "Hillside Caltrain".
    endings = Counter(_QUALIFIER.sub("", name).rpartition(" ")[2] for name in names)
    brand = next((word for word, count in endings.items() if count > max(1, len(names) / 2)), "")
    for name in names:
        bare = _QUALIFIER.sub("", name).removesuffix(f" {brand}")
        for part in {name, bare, *map(str.strip, bare.split("/"))} - {""}:
            for each in (part, _SHORTENED.sub(lambda word: WORDS["in_full"][word[1]], part)):
                meanings[each].add(name)
    aliases: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for alias, (name, *others) in sorted(meanings.items()):
        if not others and alias != name:
            aliases[name] += (alias,)
    return dict(aliases)
