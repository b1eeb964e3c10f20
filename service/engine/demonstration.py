"""Tells the sample town and Cambridge from an operator's own town, wherever their files lie."""

import filecmp
from pathlib import Path

from service.database.layout import MULTIWOZ_SUFFIX
from service.database.sources import CAMBRIDGE_SHA256, SAMPLE
from service.download import Sha256


def is_demonstration(folder: Path) -> bool:
    """By the venues that can be booked. A town of one's own may well borrow the taxis or the trains."""
    for domain in ("restaurant", "hotel"):
        cambridge, sample = folder / f"{domain}{MULTIWOZ_SUFFIX}", folder / f"{domain}s.csv"
        if cambridge.is_file() and Sha256(CAMBRIDGE_SHA256[domain]).matches(cambridge):
            return True
        if sample.is_file() and filecmp.cmp(sample, SAMPLE / sample.name, shallow=False):
            return True
    return False
