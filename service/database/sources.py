"""What `--db` can name: the sample town, the Cambridge database, or a folder."""

import filecmp
import logging
from dataclasses import replace
from pathlib import Path
from zoneinfo import ZoneInfo

from service.database.folder import read_folder
from service.database.layout import MULTIWOZ_SUFFIX as SUFFIX
from service.database.report import unknown_zone
from service.database.town import Town
from service.download import Sha256, cache_folder, fetch
from service.errors import ConciergeError

SAMPLE = Path(__file__).with_name("sample")

MULTIWOZ_COMMIT = "fe0c8e65cfcd8462bd33c86e35f21addc84ca82b"
MULTIWOZ_URL = f"https://raw.githubusercontent.com/budzianowski/multiwoz/{MULTIWOZ_COMMIT}"

CAMBRIDGE_SHA256 = {
    "attraction": "2aacc620af4025f1eada5ec83057a866f8e8b72b529f71d2f8bf93bcdd8f8751",
    "hospital": "51282ab30346d4e826fbdf6a668d346f4b1e72425190d62048a7c471ffba5020",
    "hotel": "7f7d0fa564f6735b6a168a3ab72c7ca6f1180c49fa8a285bd9ebf7dac10e5e45",
    "police": "d9c2b200fa2dd61b04ce2fe520b0b79dfa68d8b895806cfec6e8a8d3cffa9193",
    "restaurant": "7864b4e36027af0907d6afe9ed962fecd6c6966cd626b8ae9341708a04ea201a",
    "taxi": "6b676ae412ef17a15c24594bec99f61ed6a18b0fbecf6ed89d409baa924b89c1",
    "train": "4818e735bae20690f6d0d06bb2ae8eec1981c0b680258a970dc01c9073f3fec9",
}

logger = logging.getLogger(__name__)


def load_town(source: str | Path, replacing: Town | None = None) -> Town:
    """Logs what was skipped, and raises a ConciergeError that names the place of any fault."""
    folder = town_folder(source)
    read = read_folder(folder, replacing.precedents if replacing else {})
    for note in read.notes:
        logger.warning("%s", note)
    town = replace(read.town, is_sample=source == "sample", is_demonstration=is_demonstration(folder))
    if _is_cambridge(source):
        return replace(town, name=str(source), timezone=ZoneInfo("Europe/London"))
    if not read.zone_source:
        logger.warning("%s: the time zone is %s", folder, unknown_zone(town))
    return town


def is_demonstration(folder: Path) -> bool:
    """By the venues that can be booked. A town of one's own may well borrow the taxis or the trains."""
    for domain in ("restaurant", "hotel"):
        cambridge, sample = folder / f"{domain}{SUFFIX}", folder / f"{domain}s.csv"
        if cambridge.is_file() and Sha256(CAMBRIDGE_SHA256[domain]).matches(cambridge):
            return True
        if sample.is_file() and filecmp.cmp(sample, SAMPLE / sample.name, shallow=False):
            return True
    return False


def town_folder(source: str | Path) -> Path:
    """Only Cambridge touches the network, and only while its files are not in the cache."""
    if source == "sample":
        return SAMPLE
    if _is_cambridge(source):
        return fetch_cambridge(cache_folder() / f"cambridge-{MULTIWOZ_COMMIT[:7]}")
    folder = Path(source).expanduser()
    if not source or not folder.is_dir():
        raise ConciergeError(f"no town {str(source)!r}: give sample, multiwoz, or a folder of files")
    return folder


def _is_cambridge(source: str | Path) -> bool:
    return source == "multiwoz" or (source == "cambridge" and not Path(source).is_dir())


def fetch_cambridge(folder: Path) -> Path:
    for domain, digest in CAMBRIDGE_SHA256.items():
        fetch(f"{MULTIWOZ_URL}/db/{domain}{SUFFIX}", folder / f"{domain}{SUFFIX}", Sha256(digest))
    return folder
