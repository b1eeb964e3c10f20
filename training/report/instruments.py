"""The checks on the evaluator and the delexicaliser, on which every other figure rests."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from training.evaluation.standard import Scores
from training.report import published
from training.report.files import read_results
from training.report.markdown import command, slashed, table

_CALIBRATION = """\
Published systems' test predictions, from Tomiinek/MultiWOZ_Evaluation, under this evaluator. `constant` gives
one reply of six placeholders to every message, which shows that Inform and Success mean little alone."""


class _Calibration(msgspec.Struct):
    systems: dict[str, Scores]


def calibration_section(results: Path) -> Iterator[str]:
    for calibration in read_results(results, "calibration.json", _Calibration).values():
        rows = [
            (f"`{name}`", s.states, s.inform, s.success, s.bleu, slashed(published.LEADERBOARD.get(name, ())))
            for name, s in calibration.systems.items()
        ]
        yield from ("## The evaluator against the leaderboard", _CALIBRATION)
        yield table(("System", "States", "Inform", "Success", "BLEU", "Leaderboard"), rows)
        yield command("concierge-train calibrate PREDICTIONS.json ...")


def delexicaliser_section(results: Path) -> Iterator[str]:
    for run in read_results(results, "delexicaliser.json", dict[str, Any]).values():
        scores = run["slots"]["all"]
        yield "## The delexicaliser"
        yield (
            f"Against the {scores['spans']:,} spans that people marked in the replies of {run['split']}, its "
            f"precision is {scores['precision']:.1f}% and its recall {scores['recall']:.1f}%."
        )
        yield command("concierge-train score-delexicaliser --output results/delexicaliser.json")
