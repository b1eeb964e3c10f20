"""The command that fetches the corpora."""

from pathlib import Path
from typing import Annotated

import typer

from service.database import sources
from service.download import GitBlob, Sha256, fetch
from training.data import outside as corpora
from training.data.corpus import PINNED_TABLES

ARCHIVE = "MultiWOZ_2.1.zip"
ARCHIVE_BLOB = GitBlob("c30d869f77e86fe2bf19245120e771f28cb32bfa")


def download(
    folder: Annotated[Path, typer.Argument(help="Where to save MultiWOZ.")] = Path("data"),
    outside: corpora.OutsideOption = None,
    multiwoz_only: Annotated[bool, typer.Option(help="Skip the 400 MB that only the tracker needs.")] = False,
) -> None:
    """Download MultiWOZ 2.1, its database and the tracker's other corpora, and check their hashes."""
    fetch(f"{sources.MULTIWOZ_URL}/data/{ARCHIVE}", folder / ARCHIVE, ARCHIVE_BLOB)
    sources.fetch_cambridge(folder / PINNED_TABLES)
    print(f"MultiWOZ 2.1 is in {folder}. Give that folder as --data or CONCIERGE_DATA.")
    if not multiwoz_only:
        outside = outside or corpora.beside(folder)
        for source in corpora.sources():
            fetch(source.url, outside / source.file, Sha256(source.sha256))
        print(f"The other corpora are in {outside}.")
