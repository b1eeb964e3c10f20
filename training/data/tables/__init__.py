"""A town's venues, trains and taxis, read from files in the MultiWOZ schema."""

from training.data.tables.database import Database
from training.data.tables.fleet import Fleet
from training.data.tables.reader import read_database
from training.data.tables.row import Row
from training.data.tables.table import Matches

__all__ = ["Database", "Fleet", "Matches", "Row", "read_database"]
