"""The commands for those who write lines."""

from pathlib import Path
from random import Random
from typing import Annotated

import typer

from training.data.outside import OutsideOption, load_outside


def check_lines(
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="Of written lines.")],
    outside: OutsideOption = None,
    unparsed: Annotated[bool, typer.Option(help="Also list values that the parsers do not mark.")] = False,
) -> None:
    """Set each line in a town, decode its labels into commands, and list those that cannot be learnt."""
    from training.tracker.encoder import pretrained_tokenizer
    from training.tracker.written.checking import faults

    corpora = load_outside(outside) if outside else None
    found = list(faults(files, corpora, pretrained_tokenizer(), Random(0), with_unparsed=unparsed))
    print("\n".join(sorted(found)) or "Every line can be learnt.")
    raise typer.Exit(bool(found))


def strip_lines(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="Of labelled real messages.")],
    outside: OutsideOption = None,
) -> None:
    """Print the lines with lengths in place of their text, as the project keeps real people's messages."""
    from training.tracker.written.people import without_text

    corpora = load_outside(outside)
    for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
        if (stripped := without_text(line, corpora)) is None:
            typer.echo(f"{file.name}:{number}: left out, as its text is not the message's", err=True)
        else:
            print(stripped)
