"""A town: its schema and its rows, read from the operator's files."""

from service.database.faq import FaqEntry
from service.database.matches import Matches
from service.database.row import Row
from service.database.town import Town

__all__ = ["FaqEntry", "Matches", "Row", "Town"]
