"""Starting and stopping the server. Whatever can stop the start is checked before the port accepts a call."""

import asyncio
import gc
import ipaddress
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import uvicorn
from uvicorn.loops.auto import auto_loop_factory

from service.agent.agent import Agent
from service.agent.turn import Message
from service.api.access import Access
from service.api.app import open_app
from service.api.connections import Connection, ConnectionLimits, affordable_connections
from service.dialogue.state import State
from service.engine.background import in_background
from service.engine.live import LiveAgent
from service.engine.logs import capture_library_logs, log
from service.engine.notifications.channels import Channels
from service.engine.risks import watching_risks
from service.errors import ConciergeError
from service.settings import Settings
from service.store import configured_store
from service.store.protocol import Store, StoreUnavailableError
from service.version import VERSION

PROSE_DELAY_SECONDS = 5  # the requests that waited for the start go first

# Answers carry "Connection: close" for this long after SIGTERM, so that no client reuses a closing socket.
_LAME_DUCK_SECONDS = 1
_DRAIN_SECONDS = 10
_KEEP_ALIVE_SECONDS = 75  # longer than the usual load balancer's, so that it is the one to close
_WARM_UP_TEXTS = ("I need a cheap restaurant in the centre", "a train to cambridge on friday after 9am")


def serve(settings: Settings) -> None:
    early_hangups: list[int] = []  # by default, one that came during the start would end the process
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, lambda number, _: early_hangups.append(number))
    access = Access(settings)
    Channels.of(settings).require_owners(access.owners)
    with _bind(settings, may_leave_loopback=access.needs_key or settings.allow_anonymous) as listener:
        capture_library_logs()
        live = LiveAgent.load(settings)
        _warm_up(live.agent)
        with asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
            runner.run(_run(live, access, settings, listener, early_hangups))


async def _run(
    live: LiveAgent, access: Access, settings: Settings, listener: socket.socket, early_hangups: list[int]
) -> None:
    async with configured_store(settings) as store, open_app(live, store, access, settings) as app:
        limits = ConnectionLimits(
            affordable_connections(settings.max_connections), settings.request_timeout_seconds
        )
        config = uvicorn.Config(
            app,
            http=partial(Connection, limits),  # type: ignore[arg-type]
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_lame_duck=_LAME_DUCK_SECONDS,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
        server = uvicorn.Server(config)
        # uvicorn raises the signal again once it has drained, and by default that would kill the process.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        if sys.platform != "win32":
            asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, live.ask_for_reload)
        if early_hangups:
            live.ask_for_reload()
        gc.freeze()  # all that is loaded is there to stay, so collections need not pause to look through it
        with _explaining_socket_errors(settings):
            listener.listen(config.backlog)
        _announce(live.agent, store, settings, listener)
        for owner in access.stray_owners:
            log(
                "warning", f"No key in CONCIERGE_API_KEYS has the owner {owner}, so none can see its visitors"
            )
        if limits.max_connections < settings.max_connections:
            log("warning", f"The limit on open files leaves room for {limits.max_connections} connections")
        try:
            await store.check()
        except StoreUnavailableError as error:
            log("warning", "Not ready: the store is unavailable", error=str(error))
        async with watching_risks(store), in_background(_prepare_prose(live)):
            await server.serve([listener])


def _bind(settings: Settings, may_leave_loopback: bool) -> socket.socket:
    with _explaining_socket_errors(settings):
        addresses = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)
        family, kind, protocol, _, address = min(addresses, key=lambda found: found[0] != socket.AF_INET)
        if not (may_leave_loopback or ipaddress.ip_address(address[0]).is_loopback):
            raise ConciergeError(
                f"Refusing to serve on {settings.host} without API keys. "
                "Set CONCIERGE_API_KEYS, or pass --allow-anonymous."
            )
        listener = socket.socket(family, kind, protocol)
        if sys.platform != "win32":  # where this would let a second server take the port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        return listener


@contextmanager
def _explaining_socket_errors(settings: Settings) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or "not a host name"
        raise ConciergeError(f"Cannot listen on {settings.host}:{settings.port}: {reason}.") from None


def _warm_up(agent: Agent) -> None:
    """A graph's first run allocates memory and picks kernels, and no user should wait for that."""
    messages = [Message(State(), text, model) for model in agent.models for text in _WARM_UP_TEXTS]
    for message, outcome in zip(messages, agent.respond(messages), strict=True):
        if isinstance(outcome, Exception):
            reason = " ".join(str(outcome).split())
            raise ConciergeError(f"The model {message.model} failed its first turn: {reason}") from outcome


async def _prepare_prose(live: LiveAgent) -> None:
    """It takes up to a second for each domain, which neither the start nor a visitor should wait for."""
    await asyncio.sleep(PROSE_DELAY_SECONDS)
    await asyncio.to_thread(live.agent.reader.prose.prepare)


def _announce(agent: Agent, store: Store, settings: Settings, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    model, town = agent.model_named(settings.model), agent.town
    caveat = " (sample data: its venues are invented)" if town.is_sample else ""
    log(
        "info",
        f"Concierge {VERSION} is serving on {url} with model {model}, device {agent.device}, "
        f"database {town.name}{caveat}, store {store.location}",
        url=url,
    )
