"""The MTSS paper's five tables, each beside the published figures."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mean

from training.evaluation.original import DRAWS, OriginalScores
from training.evaluation.standard import Scores
from training.mtss.outcome import BundleOutcome, Outcome
from training.mtss.runs import CHOSEN, PAPER_RUNS, STUDENTS, UNDISTILLED, read_outcomes
from training.report import published
from training.report.files import read_results
from training.report.markdown import command, slashed, table
from training.report.seeds import ENOUGH_RUNS, spread

_METRICS = ("inform", "success", "bleu", "combined")
_THREE = "Inform / Success / BLEU"
_HEADINGS = ("Runs", "Inform", "Success", "BLEU", "Combined", f"By the paper's method: {_THREE}", "Paper")

# The papers' names for the models, and the names of their runs without a seed.
_SYSTEMS = {
    "Seq2Seq": "seq2seq",
    "Seq2Seq + manual states": "teacher-universal",
    "HRED": "hred",
    "HRED-MTSS": "hred-mtss",
}
_TEACHERS_AND_STUDENTS = {
    "Universal teacher": "teacher-universal",
    "Individual teachers": "teachers-individual",
    "HRED": "hred",
    "HRED-MTSS": "hred-mtss",
}
_DISTILLATIONS = {"None": "hred", "Text only": "hred-text", "Policy only": "hred-policy", "Both": "hred-mtss"}

_INTRODUCTION = f"""\
Each model answers the recorded test dialogues, with the human replies as its history and the gold state for
the venue look-up, as in the paper. Students are scored through their ONNX graphs. Where there are several
runs, a figure is their mean ± the standard deviation.

Scores are by the standardised evaluator, unless they are said to be by
[the paper's method](training.md#two-ways-to-score), which is the one to set beside the paper's figures. That
column is the mean of {DRAWS} seeded draws, and is blank for runs that were not scored so."""

_DIFFERENCES = """\
The paper used the first MultiWOZ, and this is 2.1. The paper does not say how it counts entities; here recall
is the share of the human reply's kinds of placeholder that the model's reply holds too.
[Training](training.md) lists what else the paper leaves open, and what was chosen here."""

_SHIPPED = """\
Inform / Success / BLEU of one run. Unlike the paper's model it is [balanced](training.md#balancing), and its
placeholders are given their domain. Both are in its favour."""

_CHOICE = """\
The last row's weights, 0.5 and 0.05, and its teachers, which also read the reply before the message, were the
best of five choices on dev. Each was tried with one seed, so that is partly chance."""

_BALANCED = """\
The students again, with their decoding [balanced](training.md#balancing) on training dialogues. The paper has
no such step, and the other tables are without it."""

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

    yield from ("### Table 3: all domains", command("concierge-train reproduce"))
    if missing := [f"`{name}`" for name in PAPER_RUNS if name not in outcomes]:
        yield f"Not yet run: {', '.join(missing)}."
    rows = [
        _row(title, runs.get(_SYSTEMS.get(title, ""), ()), figures, balanced=False)
        for title, figures in published.TABLE_3.items()
    ]
    yield from (table(("Model", *_HEADINGS), rows), _DIFFERENCES)
    yield from ("### Table 5: does distillation help?", _CHOICE, *_distillations(runs, balanced=False))
    if any(outcome.balanced for outcome in outcomes.values()):
        yield from ("### Table 5 with balanced decoding", _BALANCED)
        yield from _distillations(runs, balanced=True)
    yield "### Table 4: Inform / Success by domain"
    yield _by_domain(runs, _SYSTEMS, ("inform", "success"), published.TABLE_4_DOMAINS, published.TABLE_4)
    yield "### Table 1: BLEU / entity recall by domain"
    metrics = ("bleu", "entity_recall")
    yield _by_domain(runs, _TEACHERS_AND_STUDENTS, metrics, published.TABLE_1_DOMAINS, published.TABLE_1)
    for counts in read_results(results / "mtss", "turns.json", dict[str, dict[str, int]]).values():
        yield "### Table 2: turns by domain"
        rows = [
            (
                domain,
                *(f"{n:,}" for n in (counts["train"].get(domain, 0), counts["test"].get(domain, 0), *paper)),
            )
            for domain, paper in published.TABLE_2.items()
        ]
        yield table(("Domain", "Train", "Test", "Paper: train", "Paper: test"), rows)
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


def _distillations(runs: _Runs, *, balanced: bool) -> Iterator[str]:
    titles = {name: title for title, name in _DISTILLATIONS.items()}
    titles[CHOSEN] = f"`{CHOSEN}`, chosen on dev"
    rows = []
    for name, title in titles.items():
        paper = published.TABLE_5.get(STUDENTS[name][:2], ())
        rows.append(_row(title, runs.get(name, ()), paper, balanced=balanced))
    yield table(("Distillation", *_HEADINGS), rows)

    combined = {name: [s.combined for s in _test(runs.get(name, ()), balanced)] for name in titles}
    if (without := combined[UNDISTILLED]) and combined["hred-mtss"]:
        yield f"The paper's weights {_verdict(without, combined['hred-mtss'])} The paper reports +6.6."
    if without and combined[CHOSEN]:
        yield f"The chosen weights {_verdict(without, combined[CHOSEN])}"


def _test(outcomes: Sequence[Outcome], balanced: bool) -> list[Scores]:
    by_split = (outcome.balanced if balanced else outcome.scores for outcome in outcomes)
    return [scores["test"] for scores in by_split if "test" in scores]


def _row(
    title: str, outcomes: Sequence[Outcome], paper: Sequence[float], *, balanced: bool
) -> Sequence[object]:
    scores = _test(outcomes, balanced)
    by_split = (outcome.balanced_original if balanced else outcome.original for outcome in outcomes)
    original = [_three(each["test"]) for each in by_split if "test" in each]
    as_paper = " / ".join(map(spread, zip(*original, strict=True)))
    if 0 < len(original) < len(scores):
        as_paper += f" ({len(original)} of the runs)"
    cells = (spread([getattr(each, metric) for each in scores]) for metric in _METRICS)
    return title, len(scores) or None, *cells, as_paper, slashed(paper)


def _three(scores: Scores | OriginalScores) -> tuple[float, float, float]:
    return scores.inform, scores.success, scores.bleu


def _by_domain(
    runs: _Runs,
    names: Mapping[str, str],
    metrics: Sequence[str],
    domains: Sequence[str],
    paper: Mapping[str, Sequence[Sequence[float | None]]],
) -> str:
    def cell(outcomes: Sequence[Outcome], domain: str) -> str:
        scores = _test(outcomes, balanced=False)
        values = ([getattr(each.domains[domain], metric) for each in scores] for metric in metrics)
        return slashed(None if None in seeds else mean(seeds) for seeds in values)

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
