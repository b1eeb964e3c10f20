"""The runs of `concierge-train reproduce` by name."""

from pathlib import Path
from typing import NamedTuple

from training.mtss.outcome import Outcome
from training.report.files import read_results


class Distillation(NamedTuple):
    text_weight: float
    policy_weight: float
    last_reply: bool = False  # whether the teachers also read the reply before the message


UNDISTILLED = "hred"
# At the paper's largest weight, 0.01, the text term is a hundredth of the loss. These were the best on dev.
CHOSEN = "hred-t0.5-p0.05-last-reply"
STUDENTS = {
    UNDISTILLED: Distillation(0, 0),
    "hred-text": Distillation(0.005, 0),
    "hred-policy": Distillation(0, 0.005),
    "hred-mtss": Distillation(0.005, 0.005),
    CHOSEN: Distillation(0.5, 0.05, last_reply=True),
}

# The most informative first. A student's name ends with its seed.
PAPER_RUNS = (
    *("hred-mtss-1", "teacher-universal", "teachers-individual", "hred-1", "seq2seq"),
    *("hred-mtss-2", "hred-2", "hred-text-1", "hred-policy-1", "hred-mtss-3", "hred-3"),
)
RUNS = (*PAPER_RUNS, *(f"{CHOSEN}-{seed}" for seed in (1, 2, 3)))


def read_outcomes(folder: Path) -> dict[str, Outcome]:
    patterns = ("hred-*.json", "teacher*.json", "seq2seq.json")
    return {name: o for pattern in patterns for name, o in read_results(folder, pattern, Outcome).items()}
