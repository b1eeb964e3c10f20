"""The systems that are compared: how each is started, and how it is spoken to."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import yaml

from benchmarks.server import PORT, Server, serving
from tests.processes import CONCIERGE, RedisServer

FLOOR, RASA = "floor", "rasa"

Dialogues = Sequence[Sequence[str]]


@dataclass(frozen=True)
class System:
    """In `path` and `body`, `{session}` stands for a session's id, and `{text}` for a JSON string."""

    server: Server
    dialogues: Dialogues
    path: str = "/dialog/{session}/turn"
    body: str = '{"text": {text}}'


def serve_floor(redis: RedisServer, scratch: Path) -> AbstractContextManager[Server]:
    return serving([sys.executable, "-m", "benchmarks.floor", PORT, redis.url], "/readyz", scratch)


def serve_concierge(
    store: str, scratch: Path, town: str | Path, bundles: Path, device: str
) -> AbstractContextManager[Server]:
    options = ("--port", PORT, "--store", store, "--device", device, "--db", town, "--bundles", bundles)
    return serving([*CONCIERGE, "serve", *options], "/readyz", scratch)


def concierge(server: Server, model: str, dialogues: Dialogues) -> System:
    return System(server, dialogues, body=f'{{"model": "{model}", "text": {{text}}}}')


def serve_rasa(redis: RedisServer, scratch: Path, home: Path) -> AbstractContextManager[Server]:
    """With its conversations and their locks in Redis, as replicas need, and only its REST channel."""
    store = {"type": "redis", "url": "127.0.0.1", "port": redis.port}
    endpoints, credentials = scratch / "endpoints.yml", scratch / "credentials.yml"
    endpoints.write_text(yaml.safe_dump({"tracker_store": {**store}, "lock_store": {**store}}), "utf-8")
    credentials.write_text("rest:\n", "utf-8")
    command = (
        *(home / "bin" / "python", "-I", "-m", "rasa", "run", "--quiet", "--model", home / "bot" / "models"),
        *("--interface", "127.0.0.1", "--port", PORT, "--endpoints", endpoints, "--credentials", credentials),
    )
    return serving(command, "/webhooks/rest/", scratch, {"RASA_TELEMETRY_ENABLED": "false"})


def rasa(server: Server, home: Path) -> System:
    """The starter bot knows nothing of venues, so it gets the test conversations that come with it."""
    stories = yaml.safe_load((home / "bot" / "tests" / "test_stories.yml").read_bytes())["stories"]
    dialogues = [[step["user"].strip() for step in story["steps"] if "user" in step] for story in stories]
    return System(server, dialogues, "/webhooks/rest/webhook", '{"sender": "{session}", "message": {text}}')
