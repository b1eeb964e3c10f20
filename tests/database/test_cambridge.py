"""The quirks of the official database, on the real files."""

import hashlib
import os
import re
import zipfile
from pathlib import Path

import pytest
from training.data.tables.sources import CAMBRIDGE_SHA256

from training.data.ontology import DOMAINS
from training.data.tables import open_database, read_database

DATA = Path(os.environ.get("CONCIERGE_DATA", ""))

pytestmark = pytest.mark.skipif(
    "CONCIERGE_DATA" not in os.environ or not (DATA / "db").is_dir(),
    reason="CONCIERGE_DATA does not name a folder with the Cambridge database in db/",
)


@pytest.fixture(scope="module")
def cambridge():
    return open_database(str(DATA / "db"))


def test_the_pins_are_the_official_files():
    files = {domain: (DATA / "db" / f"{domain}_db.json").read_bytes() for domain in DOMAINS}
    assert {domain: hashlib.sha256(file).hexdigest() for domain, file in files.items()} == CAMBRIDGE_SHA256


def test_every_row_loads_under_its_own_key(cambridge):
    sizes = {domain: len({row.key for row in cambridge.find(domain, {})}) for domain in cambridge.domains}
    assert sizes == dict(zip(DOMAINS, [110, 33, 79, 2828, 0, 66, 1], strict=True))
    assert re.fullmatch(r"\d{10}", cambridge.fleet.phone())


def test_trains_share_ids(cambridge):
    assert cambridge.find("train", {}).distinct("trainid") == 2462
    assert {row.facts["day"] for row in cambridge.find("train", {"trainid": "tr7409"})} == {
        "monday",
        "saturday",
    }


def test_arrivals_after_midnight_are_never_early(cambridge):
    assert len(cambridge.find("train", {"arriveby": "23:59"})) == 2828 - 126 - 42
    assert all(row.facts["leaveat"] < "10:00" for row in cambridge.find("train", {"arriveby": "10:00"}))


@pytest.mark.parametrize(
    ("domain", "slot", "count"),
    [
        ("attraction", "openhours", 25),
        ("attraction", "fee", 23),
        ("attraction", "pricerange", 22),
        ("restaurant", "phone", 3),
        ("hospital", "address", 66),
    ],
)
def test_unknown_values_are_absent(cambridge, domain, slot, count):
    assert sum(slot not in row.facts for row in cambridge.find(domain, {})) == count


def test_odd_values_can_be_asked_for(cambridge):
    assert {"mutliple sports", "swimmingpool", "concerthall"} < set(cambridge.values("attraction", "type"))
    assert len(cambridge.find("hotel", {"stars": "0"})) == 3
    with_apostrophe = [name for name in cambridge.values("attraction", "name") if "'" in name]
    assert [len(cambridge.find("attraction", {"name": name})) for name in with_apostrophe] == [1] * 10


def test_the_rebuilt_corpus_holds_the_same_tables(cambridge):
    archive = DATA / "multiwoz21-rebuilt.zip"
    if not archive.is_file():
        pytest.skip(f"{archive.name} is not in CONCIERGE_DATA")
    zipped = read_database(zipfile.Path(archive, "MultiWOZ_2.1/"), "corpus")
    assert all(list(zipped.find(domain, {})) == list(cambridge.find(domain, {})) for domain in DOMAINS)
