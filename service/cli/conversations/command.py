"""`concierge test`: an operator's own conversations, against their own town."""

from pathlib import Path
from typing import Annotated

import typer


def check_conversations(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Conversations, in YAML.")],
    db: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="The town. [default: as for serve]")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The model that replies.")] = None,
    bundles: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Your own trained bundles.")] = None,
) -> None:
    """Hold the conversations in these files, and show where an answer differs from what is expected."""
    from service.agent.agent import Agent
    from service.cli.conversations.run import run_script
    from service.cli.conversations.script import read_script
    from service.database import load_town
    from service.settings import load_settings

    scripts = [read_script(path) for path in files]
    settings = load_settings(db=db, model=model, bundles=bundles)
    agent = Agent.load(load_town(settings.db), settings.bundles, settings.device, settings.now)
    model = agent.model_named(settings.model)
    failures = [failure for script in scripts for failure in run_script(script, agent, model)]
    for failure in failures:
        typer.echo(f"{failure}\n")
    total = sum(len(script.conversations) for script in scripts)
    typer.echo(f"{total - len(failures)} of {total} conversations passed.")
    raise typer.Exit(bool(failures))
