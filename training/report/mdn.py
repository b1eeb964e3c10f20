"""MDN's runs beside its paper's figures, as the mean and spread over the seeds that have been run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from training.mdn.benchmarks import DOMAINS, BenchmarkName
from training.mdn.config import Fusion
from training.mdn.setting import Outcome, Setting
from training.report import published
from training.report.files import read_results
from training.report.markdown import command, table
from training.report.seeds import ENOUGH_RUNS, spread, standing

_BENCHMARKS = {BenchmarkName.SMD: "SMD", BenchmarkName.MULTIWOZ: "the MultiWOZ subset"}
_NETWORKS = {Fusion.NONE: "no domain encoders", Fusion.UNGROUPED: "ungrouped fusion", Fusion.GROUPED: "MDN"}
_METRICS = {"bleu": "BLEU", "f1": "F1"}

_METHOD = """\
Test scores, as the mean ± the standard deviation over seeds. The training splits are
[rebuilt copies](mdn.md)."""


@dataclass(frozen=True, slots=True)
class _Runs:
    benchmark: BenchmarkName
    outcomes: Sequence[Outcome]

    def of(self, setting: Setting, fusion: Fusion) -> list[Outcome]:
        return [o for o in self.outcomes if (o.setting, o.config.fusion) == (setting, fusion)]

    def networks(self, setting: Setting) -> dict[Fusion, list[Outcome]]:
        return {fusion: runs for fusion in _NETWORKS if (runs := self.of(setting, fusion))}

    def commands(self, setting: Setting) -> str:
        """One for each precision in which the setting was run."""
        groups = (
            [o for o in self.outcomes if (o.setting, o.bf16) == (setting, bf16)] for bf16 in (True, False)
        )
        return command("\n".join(self._command(setting, own) for own in groups if own))

    def _command(self, setting: Setting, outcomes: Sequence[Outcome]) -> str:
        fusions = {outcome.config.fusion for outcome in outcomes}
        options = [
            *setting.options(self.benchmark),
            *(f"--fusion {fusion}" for fusion in sorted(fusions) if fusions != set(Fusion)),
            *(f"--seed {seed}" for seed in sorted({outcome.seed for outcome in outcomes})),
            *(["--bf16"] if outcomes[0].bf16 else []),
        ]
        return " ".join(("concierge-train reproduce-mdn", self.benchmark, *options))


def mdn_section(results: Path) -> Iterator[str]:
    """The blocks of the page of results, for each benchmark that has been run."""
    if any(results.glob("*.json")):
        yield from ("## The MDN paper", _METHOD)
    for benchmark, title in _BENCHMARKS.items():
        runs = _read(benchmark, results)
        if runs.outcomes:
            yield f"### On {title}"
        for setting in sorted({o.setting for o in runs.outcomes}, key=lambda each: (each.scarce, each)):
            if setting.scarce:
                yield from _scarce_data(runs, setting)
            else:
                yield from (_test_table(runs, setting), _verdict(runs.networks(setting), benchmark))
            yield runs.commands(setting)


def setting_table(benchmark: BenchmarkName, setting: Setting, results: Path) -> str:
    """The table that holds the runs of one setting."""
    runs = _read(benchmark, results)
    return _scarce_table(runs, setting) if setting.scarce else _test_table(runs, setting)


def _read(benchmark: BenchmarkName, results: Path) -> _Runs:
    return _Runs(benchmark, list(read_results(results, f"{benchmark}-*.json", Outcome).values()))


def _test_table(runs: _Runs, setting: Setting) -> str:
    domains = DOMAINS[runs.benchmark]
    keys = (*_METRICS, *(f"{domain}_f1" for domain in domains))
    rows: list[Sequence[object]] = [
        (f"Paper: {name}", None, *figures) for name, figures in published.MDN[runs.benchmark].items()
    ]
    rows += [
        (f"Here: {_NETWORKS[fusion]}", len(own), *_cells(own, keys))
        for fusion, own in runs.networks(setting).items()
    ]
    return table(("Model", "Runs", "BLEU", "F1", *(f"{domain.title()} F1" for domain in domains)), rows)


def _scarce_data(runs: _Runs, setting: Setting) -> Iterator[str]:
    domain = setting.scarce
    yield f"### With a tenth of the {domain} dialogues"
    yield f"These scores are on {domain} alone. The other domains keep all their training dialogues."
    yield _scarce_table(runs, setting)
    yield _verdict(runs.networks(setting), None, f"{domain}_")


def _scarce_table(runs: _Runs, setting: Setting) -> str:
    keys, networks = [f"{setting.scarce}_{metric}" for metric in _METRICS], runs.networks(setting)
    rows = [(_NETWORKS[fusion], len(own), *_cells(own, keys)) for fusion, own in networks.items()]
    return table(("Network", "Runs", "BLEU", "F1"), rows)


def _verdict(
    networks: Mapping[Fusion, Sequence[Outcome]], paper: BenchmarkName | None, prefix: str = ""
) -> str:
    """How MDN stands against the paper and its ablations, where there are runs enough to say."""
    ours = networks.get(Fusion.GROUPED, ())
    rivals = {
        _NETWORKS[fusion]: [[o.test[prefix + metric] for o in own] for metric in _METRICS]
        for fusion, own in networks.items()
        if fusion != Fusion.GROUPED and len(own) >= ENOUGH_RUNS
    }
    if paper:
        rivals = {"the paper's MDN": [[figure] for figure in published.MDN[paper]["MDN"][:2]], **rivals}
    if len(ours) < ENOUGH_RUNS or not rivals:
        return f"Nothing is claimed from fewer than {ENOUGH_RUNS} seeds of each network that is compared."
    sentences = []
    for name, theirs in rivals.items():
        margins = []
        for (metric, title), other in zip(_METRICS.items(), theirs, strict=True):
            values = [outcome.test[prefix + metric] for outcome in ours]
            margins.append(f"{mean(values) - mean(other):+.1f} {title} ({standing(values, other)})")
        sentences.append(f"Against {name}, MDN has {' and '.join(margins)}.")
    return " ".join(sentences)


def _cells(outcomes: Sequence[Outcome], keys: Sequence[str]) -> list[str]:
    return [spread([o.test[key] for o in outcomes if key in o.test]) for key in keys]
