"""The MTSS paper's five tables, each beside the published figures."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mean

from training.evaluation.original import OriginalScores
from training.evaluation.standard import Scores
from training.mtss.outcome import BundleOutcome, Outcome
from training.mtss.runs import CHOSEN, PAPER_RUNS, UNDISTILLED, read_outcomes
from training.report import published
from training.report.files import read_results
from training.report.markdown import command, slashed, table
from training.report.seeds import ENOUGH_RUNS, spread

_THREE = "Inform / Success / BLEU"

# The paper's names for the models, and the names of their runs without a seed.
_STUDENTS = {
    "HRED": UNDISTILLED,
    "Text only": "hred-text",
    "Policy only": "hred-policy",
    "HRED-MTSS": "hred-mtss",
    "Chosen on dev": CHOSEN,
}
_MODELS = {
    "Seq2Seq": "seq2seq",
    "Seq2Seq + manual states": "teacher-universal",
    **_STUDENTS,
}
_TEACHERS = {"Universal teacher": "teacher-universal", "Individual teachers": "teachers-individual"}

_INTRODUCTION = """\
Each model answers the recorded test dialogues, with the human replies as its history and the gold state for
the look-up. Figures are by the standardised evaluator, as means over seeds (± the standard deviation).
Compare the paper with the column by [its own method](training.md#two-ways-to-score), which only some runs
have. The paper used the first MultiWOZ, and this is 2.1."""

_DISTILLATION = """\
HRED has no distillation, the next two rows have one of its terms, and HRED-MTSS has both. The last row has
[larger weights](training.md#the-papers-experiments), the best of five choices that had one seed each."""

_BALANCED = "The same students, [balanced](training.md#balancing). The paper has no such step."

_SHIPPED = f"""\
{_THREE} of one run. Unlike the paper's model it is balanced, and its placeholders are given
their domain. Both are in its favour."""

_Runs = Mapping[str, Sequence[Outcome]]


def plotted_outcomes(results: Path) -> dict[str, Outcome]:
    outcomes = read_outcomes(results / "mtss")
    return {name: outcomes[name] for name in PAPER_RUNS if name in outcomes}


def mtss_section(results: Path, plot: str) -> Iterator[str]:
    outcomes, shipped = read_outcomes(results / "mtss"), list(_shipped(results))
    if outcomes or shipped:
        yield from ("## The MTSS paper", _INTRODUCTION, *shipped)
    if not outcomes:
        return
    runs = _by_model(outcomes)

    yield from ("### Tables 3 and 5: does distillation help?", command("concierge-train reproduce"))
    if missing := [f"`{name}`" for name in PAPER_RUNS if name not in outcomes]:
        yield f"Not yet run: {', '.join(missing)}."
    yield from (_DISTILLATION, *_comparison(runs, _MODELS, balanced=False))
    if any(outcome.balanced for outcome in outcomes.values()):
        yield from ("### With balanced decoding", _BALANCED, *_comparison(runs, _STUDENTS, balanced=True))
    yield "### Table 4: Inform / Success by domain"
    yield _by_domain(runs, ("inform", "success"), published.TABLE_4_DOMAINS, published.TABLE_4)
    yield "### Table 1: BLEU / entity recall by domain"
    yield _by_domain(runs, ("bleu", "entity_recall"), published.TABLE_1_DOMAINS, published.TABLE_1)
    for counts in read_results(results / "mtss", "turns.json", dict[str, dict[str, int]]).values():
        yield "### Table 2: training / test turns by domain"
        ours = {key: (counts["train"].get(key, 0), counts["test"].get(key, 0)) for key in published.TABLE_2}
        rows = [
            (title, *(f"{train:,} / {test:,}" for train, test in turns.values()))
            for title, turns in (("Here", ours), ("Paper", published.TABLE_2))
        ]
        yield table(("", *map(str.capitalize, ours)), rows)
    if plotted_outcomes(results):
        yield from ("### Training curves", f"![Dev loss against epochs for each run]({plot})")


def _shipped(results: Path) -> Iterator[str]:
    paper = {"test": published.TABLE_3["HRED-MTSS"]}
    for outcome in read_results(results / "mtss", "shipped.json", BundleOutcome).values():
        scores = outcome.scores
        rows = [
            (split, *map(slashed, (_three(standard), _three(scores.original[split]), paper.get(split, ()))))
            for split, standard in scores.standard.items()
        ]
        yield "### The shipped `hred-paper`"
        yield _SHIPPED
        yield table(("Split", "Standardised", "By the paper's method", "Paper"), rows)
        yield command("concierge-train score-paper --output results/mtss/shipped.json")


def _by_model(runs: Mapping[str, Outcome]) -> _Runs:
    models: dict[str, list[Outcome]] = {}
    for name, run in runs.items():
        model, _, seed = name.rpartition("-")
        models.setdefault(model if seed.isdigit() else name, []).append(run)
    return models


def _comparison(runs: _Runs, models: Mapping[str, str], *, balanced: bool) -> Iterator[str]:
    rows = [_row(title, runs.get(name, ()), balanced=balanced) for title, name in models.items()]
    yield table(("Model", "Runs", _THREE, "Combined", "By the paper's method", "Paper"), rows)

    combined = {name: [s.combined for s in _test(runs.get(name, ()), balanced)] for name in models.values()}
    if (without := combined[UNDISTILLED]) and combined["hred-mtss"]:
        yield f"The paper's weights {_verdict(without, combined['hred-mtss'])} The paper reports +6.6."
    if without and combined[CHOSEN]:
        yield f"The chosen weights {_verdict(without, combined[CHOSEN])}"


def _test(outcomes: Sequence[Outcome], balanced: bool) -> list[Scores]:
    by_split = (outcome.balanced if balanced else outcome.scores for outcome in outcomes)
    return [scores["test"] for scores in by_split if "test" in scores]


def _row(title: str, outcomes: Sequence[Outcome], *, balanced: bool) -> Sequence[object]:
    scores = _test(outcomes, balanced)
    by_split = (outcome.balanced_original if balanced else outcome.original for outcome in outcomes)
    original = [_three(each["test"]) for each in by_split if "test" in each]
    as_paper = _means(original)
    if 0 < len(original) < len(scores):
        as_paper += f" ({len(original)} of the runs)"
    combined, paper = spread([each.combined for each in scores]), published.TABLE_3.get(title, ())
    return title, len(scores) or None, _means(map(_three, scores)), combined, as_paper, slashed(paper)


def _means(runs: Iterable[Sequence[float]]) -> str:
    return slashed(map(mean, zip(*runs, strict=True)))


def _three(scores: Scores | OriginalScores) -> tuple[float, float, float]:
    return scores.inform, scores.success, scores.bleu


def _by_domain(
    runs: _Runs,
    metrics: Sequence[str],
    domains: Sequence[str],
    paper: Mapping[str, Sequence[Sequence[float | None]]],
) -> str:
    def cell(outcomes: Sequence[Outcome], domain: str) -> str:
        scores = _test(outcomes, balanced=False)
        values = ([getattr(each.domains[domain], metric) for each in scores] for metric in metrics)
        return slashed(None if None in seeds else mean(seeds) for seeds in values)

    names = {title: (_MODELS | _TEACHERS)[title] for title in paper}
    ours = [(title, *(cell(runs[name], d) for d in domains)) for title, name in names.items() if name in runs]
    quoted = [(f"Paper: {title}", *map(slashed, figures)) for title, figures in paper.items()]
    return table(("Model", *map(str.capitalize, domains)), ours + quoted)


def _verdict(without: Sequence[float], distilled: Sequence[float]) -> str:
    gain = mean(distilled) - mean(without)
    effect = f"change the combined score by {gain:+.1f}."
    if min(len(without), len(distilled)) < ENOUGH_RUNS:
        return f"{effect} Without more seeds, that cannot be told from chance."
    if min(distilled) > max(without):
        return f"{effect} They help: every distilled run beats every other."
    if max(distilled) < min(without):
        return f"{effect} They do harm: every distilled run is below every other."
    return f"{effect} The seeds' scores overlap, so these runs do not show that they help."
