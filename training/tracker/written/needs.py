"""Draws a town with what some lines speak of. Now and then it lacks a field, whose wish is then unheld."""

from collections.abc import Sequence
from random import Random

from service.schema import Kind, Shape
from training.tracker.grammar.entries import Catalogue, DomainEntry
from training.tracker.grammar.towns import STAFF, Need, Setting, random_setting
from training.tracker.written.notation import ANY, Label, Line, NotationError

DETAILS = {
    **{key: key for key in ("date", "time", "people", "rooms", "person", "phone", "email", "staff")},
    "nights": "stay",
}
RIDE_DETAILS = {"from": "departure", "to": "destination", "leave": "leaveat", "arrive": "arriveby"}
RIDE_DETAILS |= {"time": "leaveat", "date": "date"}
_FIELDS = {
    "name": ("name", "journey_id"),
    "area": ("area", "district"),
    "price": ("price", "nightly", "fare", "price_range"),
    "rating": ("rating", "stars"),
    "stars": ("stars", "rating"),
    "hours": ("opening_hours",),
    "phone": ("phone", "driver_phone"),
    "date": ("day", "event_date"),
    "time": ("departs", "start_time"),
    "from": ("origin",),
    "to": ("destination",),
    "leave": ("departs",),
    "arrive": ("arrives",),
}
_OWN_KEYS = ("", "near", "position", "reference", "last")
_KEPT_FLAGS, _KEPT_FIELDS = 0.78, 0.95
_OWN_WORDS = 0.5  # the chance that the town has a value just as a line writes it


def field_ids(key: str) -> tuple[str, ...]:
    """The entries of the catalogue that a label's key may stand for."""
    return _FIELDS.get(key, (key,))


def detail_key(label: Label, shape: Shape) -> str | None:
    """The detail that a label is about, if it is about one."""
    if label.key.startswith("+"):
        return "people"
    if label.verb in ("ask", "whether", "lowest", "highest", "lower", "higher"):
        return None
    return (RIDE_DETAILS if shape is Shape.SERVICE else DETAILS).get(label.key)


def setting_for(rng: Random, catalogue: Catalogue, lines: Sequence[Line]) -> tuple[Setting, dict[str, str]]:
    """With the key that each of the lines' domains has in it."""
    chosen = {ANY: _any_venue(rng, catalogue, lines)}
    needs: dict[str, Need] = {}

    def need(name: str) -> tuple[DomainEntry, Need]:
        entry = chosen.setdefault(name, catalogue.entries.get(name) or chosen[ANY])
        return entry, needs.setdefault(entry.id, Need())

    for line in lines:
        for step in (each for each in line.scene if each.domain):
            entry, own = need(step.domain or "")
            own.is_bookable |= step.name not in (
                "idle",
                "asked",
                "offered",
                "told",
                "listed",
                "pair",
                "no-match",
            )
            for key in step.keys:
                _add(rng, catalogue, entry, own, Label("", key), "", is_certain=True)
        for name, request in zip(line.domains(), line.requests, strict=True):
            for label, words in ((label, piece.text) for piece in request.pieces for label in piece.labels):
                if label.source:
                    need(label.source)
                if label.key == "near" and words.endswith("station"):
                    need("train")
                if name:
                    _add(rng, catalogue, *need(name), label, words, is_certain=False)
            if name:  # with no word for it and no venue, only a business's own chat can tell what is meant
                is_unnamed = name == ANY and all(label.key != "name" for label in request.labels)
                need(name)[1].is_alone |= is_unnamed and not line.scene[-1].domain
    if any("staff" in each.details for each in needs.values()):
        needs.setdefault(STAFF, Need())
    setting = random_setting(rng, catalogue, needs)
    keys = {entry.id: key for key, entry in setting.domains.items()}
    return setting, {name: keys[entry.id] for name, entry in chosen.items() if entry.id in needs}


def _any_venue(rng: Random, catalogue: Catalogue, lines: Sequence[Line]) -> DomainEntry:
    labels = [label for line in lines for request in line.requests for label in request.labels]
    keys = {label.key for label in labels} | {key for line in lines for key in line.scene[-1].keys}
    wanted = {DETAILS[key] for key in keys & {"people", "time", "nights"}}
    bookable = [each for each in catalogue.domains if each.shape is Shape.VENUES and each.details]
    return rng.choice([each for each in bookable if wanted <= set(each.details.split())] or bookable)


def _add(
    rng: Random,
    catalogue: Catalogue,
    entry: DomainEntry,
    need: Need,
    label: Label,
    words: str,
    *,
    is_certain: bool,
) -> None:
    if label.key in _OWN_KEYS or label.key.isdecimal():
        return
    is_dated_row = label.key in ("date", "time") and (entry.shape is Shape.TIMETABLE or entry.id == "event")
    if (detail := detail_key(label, entry.shape)) and not is_dated_row:
        is_odd = detail == "time" and "stay" in entry.details
        if entry.shape is not Shape.SERVICE and not is_odd and (entry.details or is_certain):
            need.details.add(detail)
        return
    known = [catalogue.fields[each] for each in field_ids(label.key) if each in catalogue.fields]
    if not known and label.key not in DETAILS:
        raise NotationError(f"no key is called {label.key}")
    value = label.value or words
    suited = [each for each in known if each in catalogue.suited[entry.id] or each.id in entry.fields.split()]
    if label.key == "price" and label.verb in ("", "not", "min", "max", "over", "under", "whether"):
        is_amount = label.verb not in ("", "not", "whether") or any(map(str.isdigit, value))
        suited = [each for each in suited or known if (each.kind is Kind.NUMBER) == is_amount]
    elif label.key == "area" and words:
        suited = (
            known[:1] if any(each in value.lower() for each in (*known[0].aliases, "cent")) else known[1:]
        )
    if not (fields := suited or ([] if label.key in _FIELDS and entry.shape != Shape.VENUES else known)):
        return
    field = fields[0] if label.key in ("stars", "name") else rng.choice(fields)
    if (
        field.id in ("origin", "destination", "departs", "arrives", "day")
        and entry.shape is not Shape.TIMETABLE
    ):
        return
    kept = _KEPT_FLAGS if field.kind in (Kind.FLAG, Kind.TEXT) else _KEPT_FIELDS
    need.fields[field.id] = need.fields.get(field.id, rng.random() < kept) or is_certain
    is_value = (
        field.kind is Kind.CHOICE and not field.is_ranked and label.verb in ("", "not", "all", "whether")
    )
    if is_value and value and (label.value or rng.random() < _OWN_WORDS):
        need.values.setdefault(field.id, set()).add(value)
