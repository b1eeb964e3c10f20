"""Command-line options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

DataOption = Annotated[
    Path,
    typer.Option(
        "--data", envvar="CONCIERGE_DATA", help="A corpus zip, its unpacked folder, or a folder of such."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]
OutputOption = Annotated[
    Path | None, typer.Option("--output", help="Also save the result to this JSON file.")
]
SplitOption = Annotated[Literal["dev", "test"], typer.Option(help="Choose on dev; report on test.")]
RunsOption = Annotated[Path, typer.Option(help="Where checkpoints are kept, and resumed from.")]
DeviceOption = Annotated[str, typer.Option(help="auto, cpu or cuda.")]
EpochsOption = Annotated[int | None, typer.Option(min=1, help="Stop each model after this many at most.")]
