"""How much of a server's memory a town may take. Each reader spends before it allocates."""

from dataclasses import dataclass
from pathlib import Path

from service.errors import ConciergeError

# Bytes at the peak of a load, with the tracker's index of names. `python -m benchmarks.limits` tries them.
RECORD = 150  # a row as it is read, and
CELL = 20  # each of its cells
TEXT = 170  # each different text, and
CHARACTER = 4  # each of its characters
PART = 500  # each further value in a different text: "french;bistro"
ROW = 300  # a row of a domain, and
FACT = 20  # each of its cells
MARKED = 43  # each character of a name or a choice, in each of its spellings
XML_BYTE = 2  # of a workbook
JSON_VALUE = 75
GRID_CELL = 40  # filled or not, within the rectangle that a sheet's cells span
CALL = 110  # of a trip at a stop
FEED_BYTE = 20  # of a feed's other tables

_SERVER = 270 * 2**20  # with no town


@dataclass(slots=True)
class Budget:
    memory_gb: float
    spent: float = 0
    most_spent: float = 0

    @property
    def least_left(self) -> float:
        """A reload holds two towns."""
        return (self.memory_gb * 2**30 - _SERVER) / 2 - self.most_spent

    def spend(self, path: Path, cost: float, what: str = "it") -> None:
        self.spent += cost
        self.most_spent = max(self.most_spent, self.spent)
        if self.least_left < 0:
            raise ConciergeError(
                f"{path}: {what} makes the town too large for a server with {self.memory_gb:g} GB of memory. "
                "Take out rows or columns, or give the server more and say so in town.toml: "
                f"memory_gb = {self.memory_gb * 2:g}"
            )

    def borrow(self, path: Path, cost: float, what: str = "it") -> None:
        """For what is freed before the next file is read."""
        self.spend(path, cost, what)
        self.spent -= cost
