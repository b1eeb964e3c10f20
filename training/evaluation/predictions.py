"""The standard prediction format of Nekvinda and Dušek (2021): dialogue id -> the system's turns."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec

from service.errors import ConciergeError
from training.data.ontology import State


class PredictedTurn(msgspec.Struct, frozen=True, omit_defaults=True):
    response: str
    state: State | None = None
    active_domains: list[str] | None = None


Predictions = Mapping[str, Sequence[PredictedTurn]]


def read_predictions(path: Path) -> Predictions:
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=dict[str, list[PredictedTurn]])
    except OSError as error:
        raise ConciergeError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise ConciergeError(f"{path} is not a prediction file: {error}") from error


def from_tokens(replies: Mapping[str, Iterable[Sequence[str]]]) -> Predictions:
    """For a model that tracks no state, and so is scored with the gold one."""
    return {name: [PredictedTurn(" ".join(tokens)) for tokens in turns] for name, turns in replies.items()}
