"""Which file in a folder holds which domain."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import msgspec

from service.database.budget import Budget
from service.database.columns.privacy import table_header
from service.database.formats.files import read_text, town_files
from service.database.holidays import holidays_of, regions_of
from service.database.locales import is_zone, tidy_locale
from service.database.reloads import Precedent, Precedents
from service.database.text import quote, words_of
from service.errors import ConciergeError
from service.schema.config import TownConfig, multiwoz_config, parse_config
from service.schema.public import is_known_kind
from service.schema.usual import singular

CONFIG = "town.toml"
MULTIWOZ_SUFFIX = "_db.json"

_FAQ = "faq"
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".geojson", ".zip")
_OTHER_TABLES = (".xls", ".ods", ".numbers", ".kml", ".shp", ".gpkg", ".osm", ".pbf")


@dataclass(frozen=True, slots=True)
class Layout:
    config: TownConfig
    files: Mapping[str, Path]  # by domain
    faq: Path | None
    notes: Sequence[str]


def read_layout(folder: Path, earlier: Precedents) -> Layout:
    paths = town_files(folder)
    config = _read_config(paths)
    files = {key: _named_file(folder, key, each.file) for key, each in config.domains.items() if each.file}
    spoken_for = {name.lower() for name in (*config.ignore, *(path.name for path in files.values()))}
    notes = []
    for path in paths:
        suffix, key = path.suffix.lower(), _domain_of(path)
        if path.name.lower() in spoken_for or suffix not in (*_SUFFIXES, *_OTHER_TABLES):
            continue
        if suffix in _OTHER_TABLES:
            notes.append(f"{path} is ignored: save it as CSV, XLSX or GeoJSON")
        elif suffix == ".zip" and not _is_feed(path):
            notes.append(f"{path} is ignored: it is no GTFS feed, having no stop_times.txt")
        elif key not in config.domains and (why := _why_held_back(path, key, config, earlier)):
            line = table_header("domains", key)
            notes.append(f"{path} is held back, as {why}. To serve it to visitors, add {line} to {CONFIG}")
        elif files.setdefault(key, path) != path:
            raise ConciergeError(
                f"{path}: {files[key].name} is the {key} table too; keep one, or name both in {CONFIG}"
            )
    for key in config.domains.keys() - files.keys():
        raise ConciergeError(f"{folder / CONFIG}: [domains.{key}] needs a `file`, since none is named for it")
    faq = files.pop(_FAQ, None)
    order = [*multiwoz_config().domains, *config.domains, *sorted(files)]
    return Layout(config, {key: files[key] for key in order if key in files}, faq, notes)


def _why_held_back(path: Path, key: str, config: TownConfig, earlier: Precedents) -> str | None:
    if not earlier.get(path.name.lower(), Precedent()).is_served:
        return "it was before this reload"
    if path.name.lower().endswith(MULTIWOZ_SUFFIX):  # Its folder has buses too, which nobody uses.
        return None if key in multiwoz_config().domains else "it is none of MultiWOZ's tables"
    own = set(words_of(config.name or path.resolve().parent.name))  # restaurants_fenton.csv
    words = [word for word in key.split("_") if word not in own]
    is_known = key == _FAQ or is_known_kind(key.replace("_", " ")) or is_known_kind(" ".join(words))
    return None if is_known else "its name is no known kind of venue, service, event or journey"


def _domain_of(path: Path) -> str:
    """`Sports Centres (1).csv` holds the domain `sports_centre`."""
    if path.suffix.lower() == ".zip":
        return "train"
    name = re.sub(r"_db$| ?\(\d+\)$", "", path.stem, flags=re.IGNORECASE)
    return _FAQ if name.lower() == "faqs" else singular("_".join(words_of(name)) or "place")


def _is_feed(path: Path) -> bool:
    """Any other zip may be a backup, however large or locked."""
    with suppress(BadZipFile), ZipFile(path) as archive:
        return any(Path(name).name == "stop_times.txt" for name in archive.namelist())
    return True  # to be refused as damaged


def _named_file(folder: Path, key: str, name: str) -> Path:
    path = folder / name
    if not path.is_file():
        raise ConciergeError(f"{folder / CONFIG}: [domains.{key}] there is no file {quote(name)} in {folder}")
    if path.suffix.lower() not in _SUFFIXES:
        raise ConciergeError(f"{folder / CONFIG}: [domains.{key}] `file` must end in {', '.join(_SUFFIXES)}")
    return path


def _read_config(paths: Sequence[Path]) -> TownConfig:
    # Notepad adds ".txt" unseen, and to pass over the file would publish what it keeps private.
    path = next((each for each in paths if each.name.lower() in (CONFIG, f"{CONFIG}.txt")), None)
    if path is None:
        return TownConfig()
    try:
        config = parse_config(read_text(path, Budget(1)))
    except (ValueError, RecursionError) as error:
        raise ConciergeError(f"{path}: {error}") from error
    if config.timezone is not None and not is_zone(config.timezone):
        raise ConciergeError(f'{path}: `timezone` {quote(config.timezone)} is no zone such as "Europe/Rome"')
    locale = config.locale and tidy_locale(config.locale)
    if config.locale and not locale:
        raise ConciergeError(f'{path}: `locale` {quote(config.locale)} is no locale such as "en_US"')
    config = msgspec.structs.replace(config, locale=locale)
    if config.region and config.region not in (regions := regions_of(holidays_of(config).country)):
        choices = f"choose from {', '.join(regions)}" if regions else "set `locale` to a country with some"
        raise ConciergeError(f"{path}: `region` {quote(config.region)} is no region; {choices}")
    for key in config.domains:
        if not re.fullmatch(r"\w[\w -]*", key) or key == _FAQ:
            raise ConciergeError(f"{path}: {quote(key)} cannot name a domain; use letters, digits and _")
    return config
