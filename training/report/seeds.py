"""What can be said of a figure that was measured with several seeds."""

from collections.abc import Sequence
from statistics import mean, stdev

from training.report.markdown import slashed

ENOUGH_RUNS = 3  # two runs of each of two equal models fall apart by chance one time in three


def spread(values: Sequence[float]) -> str:
    """The mean ± the standard deviation, a lone figure as it is, or nothing."""
    return slashed(values) if len(values) < 2 else f"{mean(values):.1f} ± {stdev(values):.1f}"


def standing(ours: Sequence[float], theirs: Sequence[float]) -> str:
    if min(ours) > max(theirs):
        return "every run is above"
    return "every run is below" if max(ours) < min(theirs) else "within the seeds' range"
