"""Random towns, as an operator's files would make them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from random import Random

from service.database import Town
from service.database.row import Row
from service.schema import NO, YES, Domain, Field, Kind, Role, Shape, Value
from service.schema.calendar import WEEKDAYS, clock
from service.schema.details import DETAILS, RIDE, ROOMS
from training.tracker.grammar import names
from training.tracker.grammar.entries import Catalogue, DomainEntry, FieldEntry

STAFF = "staff"
_WITH_HOME_STATION = 0.6  # of timetables, those whose journeys all start or end at "the station"
_DETAILS = {
    **DETAILS,
    "rooms": ROOMS,
    STAFF: Field(STAFF, Kind.NAME, "stylist", Role.STAFF, is_optional=True),
}
_CURRENCIES = {"en_GB": "£", "en_US": "$", "en_IE": "€"}


@dataclass(frozen=True, slots=True)
class Setting:
    """A town, with the entries that it was made from."""

    town: Town
    catalogue: Catalogue
    currency: str
    domains: Mapping[str, DomainEntry]
    fields: Mapping[str, Mapping[str, FieldEntry]]  # by domain and field


@dataclass(slots=True)
class Need:
    """What a domain must have."""

    fields: dict[str, bool] = field(default_factory=dict)  # by id: whether it has the field, or must lack it
    values: dict[str, set[str]] = field(default_factory=dict)
    details: set[str] = field(default_factory=set)
    is_bookable: bool = False
    is_alone: bool = False  # the town has no domains but those that are needed


def random_setting(rng: Random, catalogue: Catalogue, needs: Mapping[str, Need] | None = None) -> Setting:
    locale = rng.choice(("en_GB", "en_GB", "en_GB", "en_US", "en_US", "en_IE"))
    is_curated = rng.random() < 0.4  # otherwise the schema is inferred, and has no words
    domains, entries, field_entries = [], {}, {}
    needs = needs or {}
    needed = [catalogue.entries[each] for each in needs]
    is_alone = any(each.is_alone for each in needs.values())
    for entry in needed if is_alone else _domain_entries(rng, catalogue, needed):
        own = _field_entries(rng, catalogue, entry, needs.get(entry.id) or Need())
        chosen = {_column(rng, each, own): each for each in own}
        fields = {
            key: _field(rng, key, each, _CURRENCIES[locale], is_curated) for key, each in chosen.items()
        }
        domain = _domain(rng, entry, fields, is_curated, needs.get(entry.id))
        if entry.id in needs and domain.key in entries:
            domain = replace(domain, key=f"{domain.key}_")
        if domain.key not in entries:
            domains.append(domain)
            entries[domain.key], field_entries[domain.key] = entry, chosen
    rows: list[Row] = []
    nouns = {domain.noun for domain in domains}
    for domain in domains:
        if domain.shape is Shape.VENUES:
            taken = {row.name for row in rows}
            made = _venues(
                rng,
                catalogue,
                domain,
                entries[domain.key],
                field_entries[domain.key],
                nouns,
                needs.get(entries[domain.key].id) or Need(),
            )
            rows += [row for row in made if row.name not in taken]
        elif domain.shape is Shape.TIMETABLE:
            rows += _journeys(rng, catalogue, domain, field_entries[domain.key])
    town = Town.of(domains, rows, name=rng.choice(catalogue.words["place"]), locale=locale)
    return Setting(town, catalogue, _CURRENCIES[locale], entries, field_entries)


def _column(rng: Random, entry: FieldEntry, all_fields: list[FieldEntry]) -> str:
    taken = {key for each in all_fields if each is not entry for key in each.keys.split("|")}
    return rng.choice([key for key in entry.keys.split("|") if key not in taken] or [entry.id])


def _domain_entries(rng: Random, catalogue: Catalogue, needed: list[DomainEntry]) -> list[DomainEntry]:
    by_shape = {shape: [each for each in catalogue.domains if each.shape is shape] for shape in Shape}
    drawn = rng.choices(by_shape[Shape.VENUES], k=rng.choice((1, 1, 2, 2, 3, 3, 4, 4, 5, 6)))
    if drawn[0].stand_ins and rng.random() < 0.4:
        others = [each for each in catalogue.domains if each.id in drawn[0].stand_ins.split()]
        drawn = [*rng.choices(others, k=3), *(each for each in drawn[1:4] if each != drawn[0])]
    drawn += [rng.choice(by_shape[shape]) for shape in (Shape.TIMETABLE, Shape.SERVICE) if rng.random() < 0.5]
    if rng.random() < 0.03:
        drawn = [rng.choice(by_shape[Shape.TIMETABLE])]
    # A line's labels say which domain it means, so no other may serve it as well.
    served = {topic for each in needed for topic in (*each.topics, *each.stand_ins.split())}
    others = [each for each in drawn if served.isdisjoint(each.topics)][
        : rng.randint(0, 5) if needed else None
    ]
    return list(dict.fromkeys([*needed, *others]))


def _field_entries(rng: Random, catalogue: Catalogue, entry: DomainEntry, need: Need) -> list[FieldEntry]:
    suited = catalogue.suited[entry.id]
    drawn = [catalogue.fields[name] for name in entry.fields.split()]
    if entry.shape is Shape.VENUES:
        drawn = [catalogue.fields["name"], *(each for each in drawn if rng.random() < 0.85)]
    usual = [each for each in suited if each.role is not Role.OTHER or each.kind is Kind.HOURS]
    drawn += [each for each in rng.sample(usual, len(usual)) if rng.random() < 0.55]
    drawn += rng.sample(suited, min(len(suited), rng.randint(1, 12 if entry.shape is Shape.VENUES else 2)))
    is_fixed = entry.fields.split() if entry.shape is not Shape.VENUES else ["name"]
    chosen = [catalogue.fields[each] for each, has in need.fields.items() if has or each in is_fixed]
    topics = {topic for each in need.fields for topic in catalogue.fields[each].topics}
    for each in drawn:
        if not each.topics & topics:
            chosen.append(each)
            topics |= each.topics
    return sorted(chosen, key=lambda each: each.kind is not Kind.NAME)


def _field(rng: Random, key: str, entry: FieldEntry, currency: str, is_curated: bool) -> Field:
    phrases = [each for each in f"{entry.names}|{entry.has}".split("|") if each.replace(" ", "").isalpha()]
    words = rng.sample(phrases, min(len(phrases), rng.randint(0, 3))) if is_curated else []
    has_aliases = entry.kind is Kind.CHOICE and (entry.is_ranked or (is_curated and rng.random() < 0.7))
    return Field(
        key,
        entry.kind,
        label=key.replace(":", " ").replace("_", " ").lower(),
        role=entry.role,
        words=tuple(word.removeprefix("a ").removeprefix("an ") for word in words),
        aliases={value: others for value, others in entry.aliases.items() if others} if has_aliases else {},
        ranks=tuple(entry.aliases) if entry.is_ranked else (),
        unit=entry.unit.replace("£", currency) if is_curated or entry.role is Role.PRICE else "{}",
    )


def _domain(
    rng: Random, entry: DomainEntry, fields: dict[str, Field], is_curated: bool, need: Need | None
) -> Domain:
    key = rng.choice(entry.keys.split("|"))
    noun = key.replace("_", " ")
    others = [each for each in entry.nouns.split("|") if each != noun]
    words = rng.sample(others, rng.randint(0, len(others))) if is_curated else []
    words += [names.slang(rng)] if rng.random() < 0.15 else []
    details = entry.details.split()
    details += [each for each in ("person", "phone", "email") if details and rng.random() < 0.15]
    details = details if rng.random() < 0.88 or need else []
    if need:
        details = details or ["people", "date"] * need.is_bookable
        details += sorted(need.details - {*details}) + ["rooms"] * ("stay" in details)
    return Domain(
        key,
        noun,
        plural(noun),
        entry.shape,
        words=tuple(words),
        fields=fields,
        details=RIDE if entry.shape is Shape.SERVICE else {each: _DETAILS[each] for each in details},
        booked=entry.booked if is_curated or entry.weight > 1 else "booking",
    )


def plural(noun: str) -> str:
    head, joint, rest = noun.partition(" to ")
    if head.endswith("y") and head[-2] not in "aeiou":
        return f"{head[:-1]}ies{joint}{rest}"
    return f"{head}{'es' if head.endswith(('s', 'x', 'ch', 'sh')) else 's'}{joint}{rest}"


def _venues(
    rng: Random,
    catalogue: Catalogue,
    domain: Domain,
    entry: DomainEntry,
    fields: Mapping[str, FieldEntry],
    nouns: set[str],
    need: Need,
) -> list[Row]:
    pools = {key: _pool(rng, each, nouns - {domain.noun}) for key, each in fields.items()}
    for key, each in fields.items():
        needed = sorted(need.values.get(each.id, ()))
        spelt = {value.lower() for value in needed}
        pools[key] = [*needed, *(value for value in pools[key] if str(value).lower() not in spelt)]
    rows: list[Row] = []
    for name in dict.fromkeys(names.venue(rng, catalogue, entry) for _ in range(rng.randint(8, 14))):
        facts: dict[str, tuple[Value, ...]] = {
            key: (
                name
                if fields[key].kind is Kind.NAME
                else pool[len(rows)]
                if len(rows) < len(need.values.get(fields[key].id, ()))
                else rng.choice(pool),
            )
            for key, pool in pools.items()
            if fields[key].kind is Kind.NAME or len(rows) < 3 or rng.random() < 0.85
        }
        position = (52 + rng.random() / 20, rng.random() / 20)
        rows.append(Row(domain.key, f"{domain.key}/{len(rows)}", name, {}, facts, position))
    return rows


def _journeys(
    rng: Random, catalogue: Catalogue, domain: Domain, fields: Mapping[str, FieldEntry]
) -> list[Row]:
    stations = list(dict.fromkeys(names.invented(rng, catalogue, "station") for _ in range(7)))
    pools = {key: _pool(rng, each, set()) for key, each in fields.items()}
    rows: list[Row] = []
    routes = list(zip(stations, [stations[-1], *stations], strict=False))
    if rng.random() < _WITH_HOME_STATION:
        routes = [rng.choice(((stations[0], each), (each, stations[0]))) for each in stations[1:]]
    for index, (origin, destination) in enumerate(routes):
        for departs in sorted(rng.sample(range(6 * 60, 22 * 60, rng.choice((1, 5, 15, 30))), 3)):
            name = f"{domain.key[:2].upper()}{rng.randint(1000, 9999)}"
            known: dict[Role | Kind, Value] = {
                Kind.NAME: name,
                Role.ORIGIN: origin,
                Role.DESTINATION: destination,
                Role.DATE: WEEKDAYS[index % 7],
                Role.DEPARTS: clock(departs),
                Role.ARRIVES: clock(departs + 47),
            }
            facts = {
                key: (
                    known.get(each.kind if each.kind is Kind.NAME else each.role) or rng.choice(pools[key]),
                )
                for key, each in fields.items()
            }
            rows.append(Row(domain.key, f"{domain.key}/{len(rows)}", name, {}, facts))
    return rows


def _pool(rng: Random, entry: FieldEntry, others: set[str]) -> list[Value]:
    """The values that one town has in a field. None is the noun of another of its domains."""
    match entry.kind:
        case Kind.FLAG:
            return [YES, NO]
        case Kind.DATE:
            return [f"2027-0{month}-1{day}" for month in range(1, 10) for day in range(3)]
        case Kind.NUMBER:
            return [float(each) for each in entry.aliases]
        case Kind.CHOICE if not entry.is_ranked:
            values = [each for each in entry.aliases if each.lower().replace("_", " ") not in others]
            return list(rng.sample(values, min(len(values), rng.randint(3, 9))))
        case _:
            return list(entry.aliases)
