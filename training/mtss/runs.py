"""The runs of `concierge-train reproduce` by name, and the choice among them on dev."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from training.mtss.outcome import Outcome
from training.report.files import read_results


class Distillation(NamedTuple):
    text_weight: float
    policy_weight: float
    last_reply: bool = False  # whether the teachers also read the reply before the message


SEEDS = (1, 2, 3)
UNDISTILLED = "hred"
LAST_REPLY_TEACHERS = "trial-teachers-last-reply"

# The paper's Table 5 goes up to 0.01, at which the text term is a hundredth of the loss. So most go further.
_GRID = {
    "t0.5-p0.05": Distillation(0.5, 0.05),
    "t0-p0.05": Distillation(0, 0.05),
    "t0-p0.01": Distillation(0, 0.01),
    "t0.5-p0.005": Distillation(0.5, 0.005),
    "t0.005-p0.01": Distillation(0.005, 0.01),
    "t0.5-p0.05-last-reply": Distillation(0.5, 0.05, last_reply=True),
}
STUDENTS = {
    UNDISTILLED: Distillation(0, 0),
    "hred-text": Distillation(0.005, 0),
    "hred-policy": Distillation(0, 0.005),
    "hred-mtss": Distillation(0.005, 0.005),
    **{f"hred-{name}": distillation for name, distillation in _GRID.items()},
}

# The most informative first. A student's name ends with its seed.
PAPER_RUNS = (
    *("hred-mtss-1", "teacher-universal", "teachers-individual", "hred-1", "seq2seq"),
    *("hred-mtss-2", "hred-2", "hred-text-1", "hred-policy-1", "hred-mtss-3", "hred-3"),
)
TRIALS = {f"trial-{name}": f"hred-{name}" for name in _GRID}  # the student that each scores, on dev alone
CHOSEN_RUNS = {f"chosen-{seed}": seed for seed in SEEDS}
RUNS = (*PAPER_RUNS, LAST_REPLY_TEACHERS, *TRIALS, *CHOSEN_RUNS)


def read_outcomes(folder: Path) -> dict[str, Outcome]:
    patterns = ("hred-*.json", "teacher*.json", "seq2seq.json", "trial-*.json")
    return {name: o for pattern in patterns for name, o in read_results(folder, pattern, Outcome).items()}


def first_seeds(outcomes: Mapping[str, Outcome]) -> dict[str, Outcome]:
    """Seed 1 of each student that has dev scores, whether from a trial or from a full run."""
    found = {student: outcomes[trial] for trial, student in TRIALS.items() if trial in outcomes}
    found |= {student: outcomes[f"{student}-1"] for student in STUDENTS if f"{student}-1" in outcomes}
    return {name: found[name] for name in STUDENTS if name in found and "dev" in found[name].balanced}


def chosen_student(outcomes: Mapping[str, Outcome]) -> str | None:
    """The distilled student whose first seed has the best combined score on dev, when balanced."""
    tried = {name: outcome for name, outcome in first_seeds(outcomes).items() if name != UNDISTILLED}
    return max(tried, key=lambda name: tried[name].balanced["dev"].combined, default=None)
