"""What `--db` can name: the sample town, the Cambridge database, or a folder."""

from pathlib import Path

from service.database.database import Database
from service.database.reader import SUFFIX, read_database

from service.database.sample import read_sample
from service.download import Sha256, cache_folder, fetch
from service.errors import ConciergeError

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


def open_database(spec: str) -> Database:
    """Only `multiwoz` touches the network, and only while its files are not in the cache."""
    if spec == "sample":
        return read_sample()
    if spec == "multiwoz":
        return read_database(fetch_cambridge(cache_folder() / f"cambridge-{MULTIWOZ_COMMIT[:7]}"), spec)
    folder = Path(spec).expanduser()
    if not spec or not folder.is_dir():
        raise ConciergeError(f"no database {spec!r}: give sample, multiwoz, or a folder of *{SUFFIX} files")
    # The name is shown to clients, who have no need of the rest of the path.
    return read_database(folder, folder.resolve().name)


def fetch_cambridge(folder: Path) -> Path:
    for domain, digest in CAMBRIDGE_SHA256.items():
        fetch(f"{MULTIWOZ_URL}/db/{domain}{SUFFIX}", folder / f"{domain}{SUFFIX}", Sha256(digest))
    return folder
