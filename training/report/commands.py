"""The command that writes the page of results."""

from pathlib import Path
from typing import Annotated

import typer

from service.errors import ConciergeError
from training.report.instruments import calibration_section, delexicaliser_section
from training.report.mdn import mdn_section
from training.report.mtss import mtss_section, plotted_outcomes
from training.report.product import product_section
from training.report.understanding import blind_section, understanding_section

_PLOT = "training-curves.svg"
_OPENING = """\
# Results

`concierge-train report` writes this page from the files in `results/`. MultiWOZ's figures are on
[a rebuilt copy](data.md#the-copy-behind-the-figures). For speed, see [Performance](performance.md)."""


def report(
    results: Annotated[Path, typer.Option(help="The folder of result files.")] = Path("results"),
    page: Annotated[Path, typer.Option(help="The page to write. Its plot goes beside it.")] = Path(
        "docs/results.md"
    ),
) -> None:
    """Write the tables of results, from whichever runs have been made."""
    blocks = [
        *blind_section(results),
        *product_section(results),
        *understanding_section(results),
        *mtss_section(results, _PLOT),
        *mdn_section(results / "mdn"),
        *calibration_section(results),
        *delexicaliser_section(results),
    ]
    if not blocks:
        raise ConciergeError(f"There are no results in {results}.")
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text("\n\n".join([_OPENING, *blocks]) + "\n", "utf-8")
    if outcomes := plotted_outcomes(results):
        from training.report.plot import plot_curves  # Matplotlib is slow to import

        plot_curves(outcomes, page.with_name(_PLOT))
    print(f"Wrote {page}")
