"""`concierge-train`. Each package keeps its commands in its own `commands.py`."""

from importlib.metadata import version
from typing import Annotated

import typer

from training.data import commands as data
from training.evaluation import agent_commands
from training.evaluation import commands as evaluation
from training.evaluation.blind.commands import blind
from training.evaluation.wishes import measure_wishes
from training.mdn import commands as mdn
from training.mtss import commands as mtss
from training.report.commands import report
from training.tracker.commands import teach, tracker
from training.tracker.measures.commands import measure_tracker
from training.tracker.written.commands import check_lines, strip_lines
from training.wording.commands import hred

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(data.download)
app.command()(mtss.mtss)
app.command()(mtss.reproduce)
app.command()(mtss.score_paper)
app.command()(tracker)
app.command()(teach)
app.command()(check_lines)
app.command()(strip_lines)
app.command()(measure_tracker)
app.command()(measure_wishes)
app.command()(hred)
app.command()(mdn.mdn)
app.command()(mdn.reproduce_mdn)
app.command()(blind)
app.command()(agent_commands.simulate)
app.command()(agent_commands.compare)
app.command()(agent_commands.predict)
app.command()(evaluation.score)
app.command()(evaluation.calibrate)
app.command()(evaluation.score_delexicaliser)
app.command()(report)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(version("multiwoz-concierge"))
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Download data, then train, export and evaluate Concierge's models."""
