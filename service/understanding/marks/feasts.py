"""Days that people call by name."""

from collections.abc import Mapping
from datetime import date

from dateutil.easter import easter
from dateutil.relativedelta import FR, MO, SU, TH, relativedelta

# By their tokens' keys. Each is applied to Easter Sunday, which a rule that gives its own month ignores.
_FEASTS: Mapping[str, relativedelta] = {
    "new year": relativedelta(month=1, day=1),
    "valentine": relativedelta(month=2, day=14),
    "saint valentine": relativedelta(month=2, day=14),
    "saint patrick": relativedelta(month=3, day=17),
    "good friday": relativedelta(days=-2),
    "easter": relativedelta(),
    "easter saturday": relativedelta(days=-1),
    "easter sunday": relativedelta(),
    "easter monday": relativedelta(days=1),
    "mothering sunday": relativedelta(weeks=-3),
    "mother day": relativedelta(month=5, day=1, weekday=SU(2)),
    "memorial day": relativedelta(month=5, day=31, weekday=MO(-1)),
    "father day": relativedelta(month=6, day=1, weekday=SU(3)),
    "independence day": relativedelta(month=7, day=4),
    "labor day": relativedelta(month=9, day=1, weekday=MO(1)),
    "halloween": relativedelta(month=10, day=31),
    "bonfire night": relativedelta(month=11, day=5),
    "thanksgiving": relativedelta(month=11, day=1, weekday=TH(4)),
    "black friday": relativedelta(month=11, day=2, weekday=FR(4)),
    "christmas eve": relativedelta(month=12, day=24),
    "christmas": relativedelta(month=12, day=25),
    "boxing day": relativedelta(month=12, day=26),
    "new year eve": relativedelta(month=12, day=31),
    "nye": relativedelta(month=12, day=31),
}
_LOCAL: Mapping[tuple[str, str], relativedelta] = {
    ("mother day", "GB"): _FEASTS["mothering sunday"],
    ("mother day", "IE"): _FEASTS["mothering sunday"],
    ("father day", "AU"): relativedelta(month=9, day=1, weekday=SU(1)),
    ("father day", "NZ"): relativedelta(month=9, day=1, weekday=SU(1)),
    ("thanksgiving", "CA"): relativedelta(month=10, day=1, weekday=MO(2)),
}

FEAST = " | ".join((*sorted(_FEASTS, key=len, reverse=True), "[mothers fathers] day"))
"""A pattern for any of them."""


def feast(name: str, year: int, territory: str) -> date:
    name = name.replace("s day", " day")  # typed with no apostrophe
    return easter(year) + _LOCAL.get((name, territory), _FEASTS[name])
