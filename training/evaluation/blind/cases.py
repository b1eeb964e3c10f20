"""Reads the sets of cases."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from service.database import Town, load_town
from service.errors import ConciergeError
from training.data import people
from training.data.outside import Outside, load_outside
from training.evaluation.blind.clauses import Clause, read_clause

FOLDER = Path(__file__).parent
TOWNS = "towns"


@dataclass(frozen=True, slots=True)
class Case:
    place: str  # its file and line
    town: Town
    situation: str
    kind: str
    message: str
    outcome: str

    @property
    def alternatives(self) -> list[list[Clause]]:
        return [read_clauses(each, self.town) for each in self.outcome.split(" / ")]


def read_clauses(text: str, town: Town) -> list[Clause]:
    return [read_clause(each, town) for each in text.split(" ; ")]


def read_set(name: str, folder: Path = FOLDER) -> Iterator[Case]:
    paths = sorted((folder / name).glob("*.txt"))
    if not paths:
        known = sorted({path.parent.name for path in folder.glob("*/*.txt")})
        raise ConciergeError(f"no set {name!r}: there are {', '.join(known)}")
    for path in paths:
        yield from _read_file(path, folder / TOWNS)


@contextmanager
def faults_at(place: str) -> Iterator[None]:
    try:
        yield
    except (ConciergeError, ValueError, LookupError) as error:
        raise ConciergeError(f"{place}: {error}") from error


def _read_file(path: Path, towns: Path) -> Iterator[Case]:
    town, situation = None, "fresh"
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        with faults_at(place := f"{path.parent.name}/{path.name}:{number}"):
            if line.startswith("town "):
                town = _town(towns / line.removeprefix("town ").strip())
            elif line.startswith("@"):
                situation = line.removeprefix("@").strip()
            elif line.strip() and not line.startswith("#"):
                if town is None or line.count("|") != 2:
                    raise ConciergeError("a case is `kind | message | outcome`, after a `town` line")
                kind, message, outcome = map(str.strip, line.split("|"))
                text = people.message(_outside(), message) if message.startswith("star:") else message
                yield Case(place, town, situation, kind, text, outcome)


@cache
def _outside() -> Outside:
    return load_outside()


_town = cache(load_town)
