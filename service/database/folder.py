"""A folder of files as a town."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from service.database import reloads
from service.database.budget import Budget
from service.database.columns.naming import NoNamesError
from service.database.columns.survey import SheetContext
from service.database.domains import ReadDomain, read_domain
from service.database.faq import read_faq
from service.database.fleet import Fleet, read_fleet
from service.database.formats.documents import read_json
from service.database.formats.files import fingerprint, town_files
from service.database.formats.grids import read_csv, read_xlsx
from service.database.formats.sheet import Sheet
from service.database.holidays import holidays_of
from service.database.layout import MULTIWOZ_SUFFIX, Layout, read_layout
from service.database.limits import check_limits
from service.database.locales import country_of
from service.database.reloads import Precedent, Precedents
from service.database.table import Table
from service.database.text import squash, words_of
from service.database.town import Town
from service.database.zones import choose_zone
from service.errors import ConciergeError
from service.schema import Shape
from service.schema.config import DomainConfig, TownConfig, multiwoz_config
from service.schema.usual import FLEET_FIELDS, make_domain

_NO_PRECEDENTS: Precedents = {}


@dataclass(frozen=True, slots=True)
class ReadTown:
    town: Town
    config: TownConfig  # with what was inferred filled in
    domains: Mapping[str, ReadDomain]
    notes: Sequence[str]  # what was skipped
    zone_source: str | None  # None if the time zone is only the computer's
    budget: Budget


def read_folder(folder: Path, earlier: Precedents = _NO_PRECEDENTS) -> ReadTown:
    """`earlier` is of the town that this one is to replace."""
    try:
        seen = fingerprint(folder)
        read = _read(folder, read_layout(folder, earlier), earlier)
    except OSError as error:
        raise ConciergeError(f"cannot read {error.filename or folder}: {error.strerror or error}") from error
    except RecursionError as error:
        raise ConciergeError(f"{folder}: a file has lists within lists too deep to read") from error
    for index in read.town.indices.values():  # now that all else that was read has been freed
        index.prepare()
    if earlier and fingerprint(folder) != seen:
        raise ConciergeError(f"{folder}: a file is still being written")
    return read


def _read(folder: Path, layout: Layout, earlier: Precedents) -> ReadTown:
    config, notes = layout.config, list(layout.notes)
    # The name is shown to clients, who have no need of the rest of the path.
    name = config.name or folder.resolve().name
    budget = Budget(config.memory_gb)
    sheets: dict[tuple[Path, str | None], Sheet] = {}  # Several domains may share one.

    def sheet_of(path: Path, title: str | None) -> Sheet:
        if (path, title) not in sheets:
            before = reloads.precedent_of(path, earlier) if earlier else None
            sheets[path, title] = _read_sheet(path, title, budget, before)
        return sheets[path, title]

    domains: dict[str, ReadDomain] = {}
    fleets: dict[str, Fleet] = {}
    for key, path in layout.files.items():
        settings, before = config.domains.get(key, DomainConfig()), reloads.precedent_of(path, earlier)
        reloads.check_selection(path, settings, before)
        if path.suffix.lower() == ".zip":
            from service.database.gtfs import read_gtfs

            domains[key] = read_gtfs(key, path, settings, budget)
        elif not (sheet := sheet_of(path, settings.sheet)).entries:
            if not _is_multiwoz(path):
                raise ConciergeError(f"{path} has no rows")
        elif path.name.lower() == f"taxi{MULTIWOZ_SUFFIX}":
            fleets[key] = read_fleet(sheet)
            service = make_domain(key, settings, Shape.SERVICE, FLEET_FIELDS)
            domains[key] = ReadDomain(Table(service, ()), settings)
        else:
            try:
                domains[key] = _read_table(key, sheet, layout, name, before, budget)
            except NoNamesError as error:
                # A folder of MultiWOZ files may have anything else lying in it.
                if key in config.domains or not any(map(_is_multiwoz, layout.files.values())):
                    raise
                notes.append(str(error))
    if not domains:
        problem = f"{folder} holds no town: expected rows in a file such as restaurants.csv"
        raise ConciergeError("\n".join([problem, *notes]))
    notes += [note for each in domains.values() for note in each.notes]

    indices = {key: each.index for key, each in domains.items()}
    names = (row.name for each in indices.values() if each.domain.shape is Shape.VENUES for row in each.rows)
    faq, skipped = read_faq(sheet_of(layout.faq, None), names) if layout.faq else ([], [])
    zone, zone_source = choose_zone(config, domains.values())
    contents = {path: sheet.content for (path, _), sheet in sheets.items()}
    precedents = {
        path.name.lower(): _precedent(path, layout, domains, contents.get(path, b""), earlier)
        for path in {*town_files(folder), *layout.files.values()}
    }
    town = Town(
        indices,
        name,
        config.locale or "en_GB",
        zone,
        config.contact,
        tuple(faq),
        fleets,
        country_of(config.locale),
        holidays_of(config),
        config.station,
        precedents={**earlier, **precedents},
    )
    check_limits(town.schema, config.domains)
    settled = {key: _with_held_back(key, layout, domains) for key in domains}
    config = msgspec.structs.replace(config, name=town.name, domains=settled)
    return ReadTown(town, config, domains, [*dict.fromkeys(notes), *skipped], zone_source, budget)


def _read_sheet(path: Path, name: str | None, budget: Budget, before: Precedent | None) -> Sheet:
    if path.suffix.lower() == ".xlsx":
        return read_xlsx(path, name, budget)
    return read_json(path, budget) if path.suffix.lower().endswith("json") else read_csv(path, budget, before)


def _sharing(path: Path, layout: Layout, domains: Mapping[str, ReadDomain]) -> list[ReadDomain]:
    return [each for key, each in domains.items() if layout.files[key] == path]


def _with_held_back(key: str, layout: Layout, domains: Mapping[str, ReadDomain]) -> DomainConfig:
    """A column that is private is so in every domain of its file, and another of them may serve it."""
    served = {column for each in _sharing(layout.files[key], layout, domains) for column in each.served}
    config, held_back = domains[key].config, [each for each in domains[key].held_back if each not in served]
    return msgspec.structs.replace(config, private=(*config.private, *held_back))


def _precedent(
    path: Path, layout: Layout, domains: Mapping[str, ReadDomain], content: bytes, earlier: Precedents
) -> Precedent:
    before, sharing = reloads.precedent_of(path, earlier), _sharing(path, layout, domains)
    if not sharing and path != layout.faq:
        is_ignored = path.name.lower() in map(str.lower, layout.config.ignore)
        return replace(before, is_served=before.is_served and not is_ignored)
    configs = [each.config for each in sharing]
    withheld = [column for each in sharing for column in (*each.held_back, *each.config.private_columns)]
    served = {squash(column) for each in sharing for column in each.served}
    declared = (f.column or key for each in configs for key, f in each.fields.items() if f.kind == "private")
    return Precedent(
        withheld=before.withheld.union(map(squash, withheld)) - served,
        declared=before.declared.union(map(squash, declared)) - served,
        selections=frozenset(map(reloads.selection, configs)),
        content=content,
    )


def _is_multiwoz(path: Path) -> bool:
    return path.name.lower() in {f"{key}{MULTIWOZ_SUFFIX}" for key in multiwoz_config().domains}


def _read_table(
    key: str, sheet: Sheet, layout: Layout, town_name: str, before: Precedent, budget: Budget
) -> ReadDomain:
    config = layout.config.domains.get(key, DomainConfig())
    if (bare := key.removeprefix(f"{'_'.join(words_of(town_name))}_")) != key:  # fenton_libraries.csv
        config = config.over(DomainConfig(noun=bare.replace("_", " ")))
    # What is private to one domain is so to all that share its rows' file.
    private = {
        column
        for other, each in layout.config.domains.items()
        if (layout.files[other], each.sheet) == (sheet.path, config.sheet)
        for name in each.private_columns
        for column in sheet.columns
        if squash(sheet.column(name)) in (squash(column), squash(re.sub(r" \d$", "", column)))
    }
    withheld = reloads.still_withheld(before, config)
    if is_multiwoz := _is_multiwoz(sheet.path):
        config = config.over(multiwoz_config().domains[sheet.path.name.lower().removesuffix(MULTIWOZ_SUFFIX)])
    return read_domain(
        key, sheet, config, SheetContext(layout.config, budget, private, withheld, is_multiwoz)
    )
