"""Random towns, as an operator's files would make them."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from service.database import Town
from service.database.row import Row
from service.schema import NO, YES, Domain, Field, Kind, Role, Shape, Value
from service.schema.calendar import WEEKDAYS, clock
from service.schema.details import DETAILS, RIDE
from training.tracker.grammar import names
from training.tracker.grammar.entries import Catalogue, DomainEntry, FieldEntry

_CURRENCIES = {"en_GB": "£", "en_US": "$", "en_IE": "€"}


@dataclass(frozen=True, slots=True)
class Setting:
    """A town, with the entries that it was made from."""

    town: Town
    catalogue: Catalogue
    currency: str
    domains: Mapping[str, DomainEntry]
    fields: Mapping[str, Mapping[str, FieldEntry]]  # by domain and field


def random_setting(rng: Random, catalogue: Catalogue) -> Setting:
    locale = rng.choice(("en_GB", "en_GB", "en_GB", "en_US", "en_US", "en_IE"))
    is_curated = rng.random() < 0.4  # otherwise the schema is inferred, and has no words
    domains, entries, field_entries = [], {}, {}
    for entry in _domain_entries(rng, catalogue):
        chosen = {rng.choice(each.keys.split("|")): each for each in _field_entries(rng, catalogue, entry)}
        fields = {
            key: _field(rng, key, each, _CURRENCIES[locale], is_curated) for key, each in chosen.items()
        }
        domain = _domain(rng, entry, fields, is_curated)
        if domain.key not in entries:
            domains.append(domain)
            entries[domain.key], field_entries[domain.key] = entry, chosen
    rows: list[Row] = []
    nouns = {domain.noun for domain in domains}
    for domain in domains:
        if domain.shape is Shape.VENUES:
            taken = {row.name for row in rows}
            made = _venues(rng, catalogue, domain, entries[domain.key], field_entries[domain.key], nouns)
            rows += [row for row in made if row.name not in taken]
        elif domain.shape is Shape.TIMETABLE:
            rows += _journeys(rng, catalogue, domain, field_entries[domain.key])
    town = Town.of(domains, rows, name=rng.choice(catalogue.words["place"]), locale=locale)
    return Setting(town, catalogue, _CURRENCIES[locale], entries, field_entries)


def _domain_entries(rng: Random, catalogue: Catalogue) -> list[DomainEntry]:
    by_shape = {shape: [each for each in catalogue.domains if each.shape is shape] for shape in Shape}
    drawn = rng.choices(by_shape[Shape.VENUES], k=rng.choice((1, 1, 2, 2, 3, 3, 4, 4, 5, 6)))
    if drawn[0].stand_ins and rng.random() < 0.4:
        others = [each for each in catalogue.domains if each.id in drawn[0].stand_ins.split()]
        drawn = [*rng.choices(others, k=3), *(each for each in drawn[1:4] if each != drawn[0])]
    drawn += [rng.choice(by_shape[shape]) for shape in (Shape.TIMETABLE, Shape.SERVICE) if rng.random() < 0.5]
    if rng.random() < 0.03:
        drawn = [rng.choice(by_shape[Shape.TIMETABLE])]
    return list(dict.fromkeys(drawn))


def _field_entries(rng: Random, catalogue: Catalogue, entry: DomainEntry) -> list[FieldEntry]:
    suited = catalogue.suited[entry.id]
    drawn = [catalogue.fields[name] for name in entry.fields.split()]
    if entry.shape is Shape.VENUES:
        drawn = [catalogue.fields["name"], *(each for each in drawn if rng.random() < 0.85)]
    usual = [each for each in suited if each.role is not Role.OTHER or each.kind is Kind.HOURS]
    drawn += [each for each in rng.sample(usual, len(usual)) if rng.random() < 0.55]
    drawn += rng.sample(suited, min(len(suited), rng.randint(1, 12 if entry.shape is Shape.VENUES else 2)))
    chosen: list[FieldEntry] = []
    topics: set[str] = set()
    for each in drawn:
        if not each.topics & topics:
            chosen.append(each)
            topics |= each.topics
    return chosen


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


def _domain(rng: Random, entry: DomainEntry, fields: dict[str, Field], is_curated: bool) -> Domain:
    key = rng.choice(entry.keys.split("|"))
    noun = key.replace("_", " ")
    others = [each for each in entry.nouns.split("|") if each != noun]
    words = rng.sample(others, rng.randint(0, len(others))) if is_curated else []
    words += [names.slang(rng)] if rng.random() < 0.15 else []
    details = entry.details.split()
    details += [each for each in ("person", "phone", "email") if details and rng.random() < 0.15]
    details = details if rng.random() < 0.88 else []
    return Domain(
        key,
        noun,
        plural(noun),
        entry.shape,
        words=tuple(words),
        fields=fields,
        details=RIDE if entry.shape is Shape.SERVICE else {each: DETAILS[each] for each in details},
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
) -> list[Row]:
    pools = {key: _pool(rng, each, nouns - {domain.noun}) for key, each in fields.items()}
    rows: list[Row] = []
    for name in dict.fromkeys(names.venue(rng, catalogue, entry) for _ in range(rng.randint(8, 14))):
        facts: dict[str, tuple[Value, ...]] = {
            key: (name if fields[key].kind is Kind.NAME else rng.choice(pool),)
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
    for index, origin in enumerate(stations):
        for departs in sorted(rng.sample(range(6 * 60, 22 * 60, rng.choice((1, 5, 15, 30))), 3)):
            name = f"{domain.key[:2].upper()}{rng.randint(1000, 9999)}"
            known: dict[Role | Kind, Value] = {
                Kind.NAME: name,
                Role.ORIGIN: origin,
                Role.DESTINATION: stations[index - 1],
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
        case Kind.NUMBER:
            return [float(each) for each in entry.aliases]
        case Kind.CHOICE if not entry.is_ranked:
            values = [each for each in entry.aliases if each.lower().replace("_", " ") not in others]
            return list(rng.sample(values, min(len(values), rng.randint(3, 9))))
        case _:
            return list(entry.aliases)
