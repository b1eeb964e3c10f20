"""A town: its schema and its rows, read from the operator's files."""

from service.database.faq import FaqEntry
from service.database.formats.files import fingerprint
from service.database.matches import Matches
from service.database.row import Row
from service.database.sources import load_town, town_folder
from service.database.town import Town

__all__ = ["FaqEntry", "Matches", "Row", "Town", "fingerprint", "load_town", "town_folder"]
