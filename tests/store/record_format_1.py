"""Records what release 0.1.0 stores and answers, for `test_migration.py`.

Run it as `python -m tests.store.record_format_1 FOLDER`, with a checkout of commit 1022003 in FOLDER.
"""

import gzip
import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import httpx

from tests.api.calls import BOOK_A_TABLE, say
from tests.processes import RedisServer, Server

FIXTURE = Path(__file__).with_name("format_1.json.gz")
SESSIONS = {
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


def converse(server: Server) -> dict:
    with httpx.Client(base_url=server.url) as client:
        answers = {
            name: [say(client, text, name, key=f"key-{turn}").text for turn, text in enumerate(texts)]
            for name, texts in SESSIONS.items()
        }
        sessions = {name: client.get(f"/dialog/{name}").json() for name in SESSIONS}
        client.delete("/dialog/gone")
    server.kill()
    return {"answers": answers, "sessions": sessions}


def expired(recorded: dict) -> str:
    return recorded["sessions"]["expired"]["bookings"][0]["reference"]


def record(released: str, folder: Path) -> dict:
    env = {"PYTHONPATH": released}
    in_sqlite = converse(Server(folder, env=env))
    with closing(sqlite3.connect(folder / "concierge.db")) as db:
        db.execute("DELETE FROM bookings WHERE reference = ?", (expired(in_sqlite),))
        (version,) = db.execute("PRAGMA user_version").fetchone()
        in_sqlite["script"] = "\n".join([*db.iterdump(), f"PRAGMA user_version = {version};"])

    redis = RedisServer(folder)
    in_redis = converse(Server(folder, "--store", redis.url, env=env))
    redis.client.delete(f"concierge:booking::{expired(in_redis)}")
    in_redis["keys"] = {key.decode(): redis.client.dump(key).hex() for key in redis.client.scan_iter()}
    redis.kill()
    return {"sqlite": in_sqlite, "redis": in_redis}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        FIXTURE.write_bytes(gzip.compress(json.dumps(record(sys.argv[1], Path(scratch))).encode()))
