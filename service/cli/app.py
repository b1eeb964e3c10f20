"""The `concierge` command. Each subcommand imports what it needs, so that `--help` answers at once."""

import gc
import sys
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import Annotated, Any

import typer

from service.booking.record import Status
from service.cli.conversations.command import check_conversations
from service.errors import ConciergeError
from service.reasons import Reason
from service.version import VERSION

app = typer.Typer(
    help="Finds attractions, and books restaurants, hotels, trains and taxis, in conversation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _setting(metavar: str, meaning: str, default: str) -> Any:
    """An option that overrides a field of `Settings`, which holds the real default."""
    return typer.Option(metavar=metavar, help=f"{meaning} [default: {default}]")


Db = Annotated[
    str | None,
    _setting("sample|multiwoz|FOLDER", "Invented venues, Cambridge's (downloaded once), or yours.", "sample"),
]
Store = Annotated[
    str | None,
    _setting("URL", "redis://..., rediss://... or sqlite:///FILE.", "a SQLite file in your data folder"),
]
Model = Annotated[str | None, _setting("NAME", "The model that replies.", "hred")]
Bundles = Annotated[Path | None, _setting("FOLDER", "A folder of trained bundles.", "those in the package")]
Device = Annotated[str | None, _setting("auto|cpu|cuda", "cuda refuses to start without a GPU.", "auto")]
Key = Annotated[
    str | None, typer.Option(metavar="KEY", envvar="CONCIERGE_API_KEY", help="The server's API key.")
]
ServerToAsk = Annotated[
    str | None, typer.Option(metavar="URL", help="A server to ask. Without it, the store is read here.")
]
Owner = Annotated[str | None, _setting("NAME", "Whose, in the store.", "the only one with a key")]


def _day(name: str, meaning: str) -> Any:
    return typer.Option(name, metavar="YYYY-MM-DD", formats=["%Y-%m-%d"], help=meaning)


def _refuse_with_url(url: str | None, **local_options: object) -> None:
    if url and (given := [f"--{name}" for name, value in local_options.items() if value is not None]):
        raise ConciergeError(f"{given[0]} cannot be used with --url: the server has its own.")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"concierge {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None: ...


@app.command(epilog="Each option is also a variable, such as CONCIERGE_PORT. Keys go in CONCIERGE_API_KEYS.")
def serve(
    host: Annotated[str | None, _setting("ADDRESS", "Any but loopback needs API keys.", "127.0.0.1")] = None,
    port: Annotated[int | None, _setting("NUMBER", "0 picks a free one.", "8000")] = None,
    db: Db = None,
    store: Store = None,
    model: Model = None,
    bundles: Bundles = None,
    device: Device = None,
    allow_anonymous: Annotated[
        bool | None, typer.Option("--allow-anonymous", help="Serve off loopback without API keys.")
    ] = None,
    reload: Annotated[
        bool | None, typer.Option("--reload", help="Reload the town when its files change, as on SIGHUP.")
    ] = None,
) -> None:
    """Serve the HTTP API and the chat page."""
    from service.settings import load_settings

    settings = load_settings(
        host=host,
        port=port,
        db=db,
        store=store,
        model=model,
        bundles=bundles,
        device=device,
        allow_anonymous=allow_anonymous,
        reload=reload,
    )

    from service.api import server

    server.serve(settings)


@app.command(epilog="Example: echo 'a cheap hotel in the north' | concierge chat")
def chat(
    url: Annotated[
        str | None, typer.Option(metavar="URL", help="A server to talk to. Without it, the agent runs here.")
    ] = None,
    key: Key = None,
    session: Annotated[str | None, _setting("ID", "The session to continue.", "a new one")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each whole response as JSON.")] = False,
    model: Model = None,
    db: Db = None,
    store: Store = None,
    bundles: Bundles = None,
    device: Device = None,
) -> None:
    """Talk to the agent, in a terminal or a pipe."""
    from service.cli import chat as terminal
    from service.cli.client import local_client, remote_client
    from service.settings import load_settings

    local_options = {"db": db, "store": store, "bundles": bundles, "device": device}
    _refuse_with_url(url, **local_options)
    connection = remote_client(url, key) if url else local_client(load_settings(model=model, **local_options))
    if not terminal.chat(connection, session or f"chat-{token_hex(16)}", model, as_json):
        raise typer.Exit(1)


@app.command()
def check(
    folder: Annotated[str, typer.Argument(metavar="FOLDER", help="A town's files, or sample.")],
    write: Annotated[bool, typer.Option("--write", help="Save what was inferred as town.toml.")] = False,
    notify: Annotated[bool, typer.Option("--notify", help="Send a test message to each address.")] = False,
) -> None:
    """Show what the agent makes of a town's files, and what visitors will see."""
    from service.database.folder import read_folder
    from service.database.report import report, save_config
    from service.database.sources import SAMPLE, town_folder

    path = town_folder(folder)
    if write and path == SAMPLE:
        raise ConciergeError(f"the sample town is part of the package; copy {SAMPLE} and check the copy")
    read = read_folder(path)
    typer.echo(report(read))
    if write:
        typer.echo(f"\n{save_config(read, path)}")
    if notify:
        from service.cli.notify import send_tests
        from service.settings import load_settings

        typer.echo()
        if not send_tests(load_settings()):
            raise typer.Exit(1)


app.command("test")(check_conversations)


@app.command(epilog="Example: concierge bookings --date 2027-05-07 --csv friday.csv")
def bookings(
    date: Annotated[datetime | None, _day("--date", "Only those on this day.")] = None,
    first: Annotated[datetime | None, _day("--from", "Only those on or after this day.")] = None,
    last: Annotated[datetime | None, _day("--to", "Only those on or before this day.")] = None,
    domain: Annotated[str | None, typer.Option(metavar="NAME", help="Only those in this domain.")] = None,
    status: Annotated[Status | None, typer.Option(help="Only those in this state.")] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a spreadsheet's CSV; - is standard output.")
    ] = None,
    url: ServerToAsk = None,
    key: Key = None,
    store: Store = None,
    owner: Owner = None,
) -> None:
    """List bookings by date."""
    from service.cli import bookings as listing
    from service.engine.ledger import Filter
    from service.settings import load_settings

    _refuse_with_url(url, store=store, owner=owner)
    first, last = date or first, date or last
    wanted = Filter(first.date() if first else None, last.date() if last else None, domain, status)
    if url:
        listing.show(listing.from_server(url, key, wanted), csv)
    else:
        listing.show(listing.from_store(load_settings(store=store), owner, wanted), csv)


@app.command(epilog="Example: concierge review --url localhost:8000 --reason ignored")
def review(
    reason: Annotated[Reason | None, typer.Option(help="Only the groups with this reason.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100, metavar="NUMBER", help="How many groups.")] = 20,
    examples: Annotated[
        int, typer.Option(min=0, max=10, metavar="NUMBER", help="How many conversations for each.")
    ] = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as GET /review gives it.")] = False,
    url: ServerToAsk = None,
    key: Key = None,
    store: Store = None,
    owner: Owner = None,
) -> None:
    """Show where the agent failed, commonest first."""
    from service.cli import review as reviewing
    from service.contract.review_schemas import ReviewQuery
    from service.settings import load_settings

    _refuse_with_url(url, store=store, owner=owner)
    query = ReviewQuery(reason=reason, limit=limit, examples=examples)
    if url:
        reviewing.show(reviewing.from_server(url, key, query), as_json)
    else:
        reviewing.show(reviewing.from_store(load_settings(store=store), owner, query), as_json)


def main() -> None:
    gc.set_threshold(20_000)  # a start makes objects that stay, and at 700 a tenth of it goes on collections
    try:
        app(prog_name="concierge")
    except ConciergeError as error:
        sys.exit(f"error: {error}")
