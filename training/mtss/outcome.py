"""What a run of `concierge-train reproduce` leaves in its JSON file."""

import msgspec

from training.curves import Epoch
from training.data.corpus import Split
from training.evaluation.original import OriginalScores
from training.evaluation.standard import Scores


class Scored(msgspec.Struct, frozen=True):
    """The same replies, by the standardised method and by the paper's."""

    standard: dict[Split, Scores]
    original: dict[Split, OriginalScores]


class Outcome(msgspec.Struct, frozen=True):
    corpus: str
    scores: dict[Split, Scores]
    curves: list[Epoch]
    balanced: dict[Split, Scores] = {}  # a student's scores with the bias of `training.balancing`
    original: dict[Split, OriginalScores] = {}
    balanced_original: dict[Split, OriginalScores] = {}


class BundleOutcome(msgspec.Struct, frozen=True):
    corpus: str
    bundle: str  # its fingerprint
    scores: Scored
