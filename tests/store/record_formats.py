"""Records what a release stores and answers, for the tests of upgrades.

Run it as `python -m tests.store.record_formats FORMAT FOLDER`, with a checkout of the release in FOLDER:
commit 1022003 for format 1, and commit 73b665e for format 2.
"""

import asyncio
import gzip
import json
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from functools import cache
from pathlib import Path

import httpx

from tests.api.booking_system import ScriptedSystem
from tests.api.calls import A_MONDAY, BOOK_A_TABLE, say
from tests.processes import RedisServer, Server

FORMAT_1_SESSIONS = {
    "table": [BOOK_A_TABLE],
    "gone": ["Book Forno Rosso for 4 people on Saturday at 19:00"],
    "expired": ["Book Milestone Inn for 2 people for 3 nights from Monday"],
    "cancelled": [BOOK_A_TABLE, "Please cancel my booking."],
    "search": ["I need a 4 star hotel with parking", "I don't mind the area", "What is the phone number?"],
    "half": ["Book Jade Lantern for 4 on Friday"],
    "changing": [BOOK_A_TABLE, "I want to change my booking"],
    "offered": ["Tell me about Jade Lantern", "yes"],
    "train": ["I need a train from Ely to Cambridge on Friday after 9:00", "Book it for 2 people"],
    "taxi": ["I need a taxi from Jade Lantern to Milestone Inn at 21:00"],
}
_TWO_TABLES = [BOOK_A_TABLE, "Book Forno Rosso for 4 people on Saturday at 19:00"]
FORMAT_2_SESSIONS = {
    "table": [BOOK_A_TABLE],
    "room": ["Book Milestone Inn for 2 people for 3 nights from Friday"],
    "train": ["I need a train from Ely to Cambridge on Friday after 9:00", "Book it for 2 people"],
    "taxi": ["Book a taxi from Jade Lantern to Milestone Inn at 21:00"],
    "cancelled": [BOOK_A_TABLE, "Please cancel my booking.", "yes"],
    "search": ["The cheapest hotel with parking and at least 3 stars, not in the centre"],
    "listed": ["List some Italian restaurants that are open on Friday at 20:00"],
    "missed": ["I want a restaurant with a sea view", "flibber jabber wocky"],
    "half": ["Book Jade Lantern for 4 on Friday"],
    "making": ["Book Jade Lantern for 4 on Friday", "at 19:00"],
    "changing": [BOOK_A_TABLE, "Change it to 20:00"],
    "cancelling": [BOOK_A_TABLE, "Please cancel my booking."],
    "choosing": [*_TWO_TABLES, "What is the address of Milestone Inn?", "Change my table to 6 people"],
    "replacing": [BOOK_A_TABLE, "Book Forno Rosso instead"],
}
# Of format 2 too, with the status that the booking system gives to each one's call.
OPERATOR_SESSIONS = {"refused": (409, _TWO_TABLES[1:]), "unsettled": (503, _TWO_TABLES[1:])}


@cache
def recorded(version: int) -> dict:
    return json.loads(gzip.decompress(_fixture(version).read_bytes()))


def restore(recording: dict, store_url: str, request, seconds_left: float = 3600) -> str:
    """Into an empty store of the kind that it was recorded from."""
    if "script" in recording:
        with closing(sqlite3.connect(store_url.removeprefix("sqlite:///"))) as db:
            db.executescript(recording["script"])
            for (table,) in db.execute("SELECT name FROM sqlite_master WHERE sql LIKE '%expires REAL%'"):
                db.execute(f"UPDATE {table} SET expires = ?", (time.time() + seconds_left,))
            db.commit()
    for key, dump in recording.get("keys", {}).items():
        request.getfixturevalue("redis_server").client.restore(
            key, int(seconds_left * 1000), bytes.fromhex(dump)
        )
    return store_url


def _fixture(version: int) -> Path:
    return Path(__file__).with_name(f"format_{version}.json.gz")


def _converse(server: Server, sessions: dict[str, list[str]]) -> dict:
    with httpx.Client(base_url=server.url, timeout=60) as client:
        answers = {
            name: [say(client, text, name, key=f"key-{turn}").text for turn, text in enumerate(texts)]
            for name, texts in sessions.items()
        }
        transcripts = {name: client.get(f"/dialog/{name}").json() for name in sessions}
        client.delete("/dialog/gone")
    return {"answers": answers, "sessions": transcripts}


async def _format_1(folder: Path, store: str, env: dict[str, str]) -> dict:
    server = Server(folder, "--store", store, env=env)
    recording = _converse(server, FORMAT_1_SESSIONS)
    server.kill()
    return recording | {"expired": recording["sessions"]["expired"]["bookings"][0]["reference"]}


async def _format_2(folder: Path, store: str, env: dict[str, str]) -> dict:
    server = Server(folder, "--store", store, env=env | A_MONDAY)
    recording = _converse(server, FORMAT_2_SESSIONS)
    server.kill()
    async with ScriptedSystem().serving() as system:
        settings = {f"CONCIERGE_{name.upper()}": value for name, value in system.settings.items()}
        server = Server(folder, "--store", store, env=env | A_MONDAY | settings)
        for name, (status, texts) in OPERATOR_SESSIONS.items():
            system.answers(status, {"alternatives": [{"time": "20:00"}]})
            for part, more in (await asyncio.to_thread(_converse, server, {name: texts})).items():
                recording[part] |= more
        review = httpx.get(f"{server.url}/review").json()
        server.kill()
    return recording | {"review": review, "unsettled_call": system.calls[-1]}


def _record(version: int, released: str, folder: Path) -> dict:
    converse, env = {1: _format_1, 2: _format_2}[version], {"PYTHONPATH": released}
    in_sqlite = asyncio.run(converse(folder, f"sqlite:///{folder}/concierge.db", env))
    with closing(sqlite3.connect(folder / "concierge.db")) as db:
        db.execute("DELETE FROM bookings WHERE reference = ?", (in_sqlite.pop("expired", ""),))
        marks = (
            f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]};"
            for name in ("application_id", "user_version")
        )
        in_sqlite["script"] = "\n".join([*db.iterdump(), *marks])

    redis = RedisServer(folder)
    in_redis = asyncio.run(converse(folder, redis.url, env))
    redis.client.delete(f"concierge:booking::{in_redis.pop('expired', '')}")
    in_redis["keys"] = {key.decode(): redis.client.dump(key).hex() for key in redis.client.scan_iter()}
    redis.kill()
    return {"sqlite": in_sqlite, "redis": in_redis}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        made = _record(int(sys.argv[1]), sys.argv[2], Path(scratch))
    _fixture(int(sys.argv[1])).write_bytes(gzip.compress(json.dumps(made).encode()))
