"""`concierge check`: what a folder of files becomes."""

from typing import Annotated

import typer


def check(
    folder: Annotated[str, typer.Argument(metavar="FOLDER", help="A town's files, or sample.")],
    write: Annotated[bool, typer.Option("--write", help="Save what was inferred as town.toml.")] = False,
) -> None:
    """Show what the agent makes of a town's files, and what visitors will see."""
    from service.database.folder import read_folder
    from service.database.report import report, save_config
    from service.database.sources import SAMPLE, town_folder
    from service.errors import ConciergeError

    path = town_folder(folder)
    if write and path == SAMPLE:
        raise ConciergeError(f"the sample town is part of the package; copy {SAMPLE} and check the copy")
    read = read_folder(path)
    typer.echo(report(read))
    if write:
        typer.echo(f"\n{save_config(read, path)}")
