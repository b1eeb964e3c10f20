"""Days that people call by name."""

from collections.abc import Mapping
from datetime import date

from dateutil.easter import easter
from dateutil.relativedelta import FR, MO, SU, TH, relativedelta

# By their tokens' keys. Each is applied to Easter Sunday, which a rule that gives its own month ignores.
_FEASTS: Mapping[str, relativedelta] = {
    "new year": relativedelta(month=1, day=1),
    "martin luther king jr day": relativedelta(month=1, day=1, weekday=MO(3)),
    "martin luther king day": relativedelta(month=1, day=1, weekday=MO(3)),
    "mlk day": relativedelta(month=1, day=1, weekday=MO(3)),
    "burns night": relativedelta(month=1, day=25),
    "australia day": relativedelta(month=1, day=26),
    "groundhog day": relativedelta(month=2, day=2),
    "president day": relativedelta(month=2, day=1, weekday=MO(3)),
    "saint david day": relativedelta(month=3, day=1),
    "women day": relativedelta(month=3, day=8),
    "april fool": relativedelta(month=4, day=1),
    "april fools": relativedelta(month=4, day=1),
    "earth day": relativedelta(month=4, day=22),
    "saint george day": relativedelta(month=4, day=23),
    "anzac day": relativedelta(month=4, day=25),
    "may day": relativedelta(month=5, day=1),
    "worker day": relativedelta(month=5, day=1),
    "juneteenth": relativedelta(month=6, day=19),
    "canada day": relativedelta(month=7, day=1),
    "bastille day": relativedelta(month=7, day=14),
    "columbus day": relativedelta(month=10, day=1, weekday=MO(2)),
    "all saint day": relativedelta(month=11, day=1),
    "guy fawkes": relativedelta(month=11, day=5),
    "veteran day": relativedelta(month=11, day=11),
    "remembrance day": relativedelta(month=11, day=11),
    "remembrance sunday": relativedelta(month=11, day=1, weekday=SU(2)),
    "cyber monday": relativedelta(month=11, day=26, weekday=MO),
    "saint andrew day": relativedelta(month=11, day=30),
    "hogmanay": relativedelta(month=12, day=31),
    "shrove tuesday": relativedelta(days=-47),
    "pancake day": relativedelta(days=-47),
    "mardi gras": relativedelta(days=-47),
    "ash wednesday": relativedelta(days=-46),
    "palm sunday": relativedelta(weeks=-1),
    "maundy thursday": relativedelta(days=-3),
    "whit sunday": relativedelta(weeks=7),
    "whit monday": relativedelta(weeks=7, days=1),
    "pentecost": relativedelta(weeks=7),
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

_TYPED = {name.replace(" day", "s day"): name for name in _FEASTS} | {name: name for name in _FEASTS}

FEAST = " | ".join(name.replace("s day", """s "'"? day""") for name in sorted(_TYPED, key=len, reverse=True))
"""A pattern for any of them."""


def feast(name: str, year: int, territory: str) -> date:
    name = _TYPED[name.replace(" ' ", " ")]  # perhaps with no apostrophe, or one after the s
    return easter(year) + _LOCAL.get((name, territory), _FEASTS[name])
