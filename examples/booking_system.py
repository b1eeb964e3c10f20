"""A small booking system with real capacity, which shows an operator's side of docs/bookings.md.

    CONCIERGE_BOOKING_SECRET=whsec_... python examples/booking_system.py --capacity 3

Each venue takes so many bookings at one time, or on one night. The books are in a SQLite file.
"""

import json
import sqlite3
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

import typer
import uvicorn
from standardwebhooks import Webhook, WebhookVerificationError
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

Json = dict[str, Any]

TABLES = """
CREATE TABLE IF NOT EXISTS answers (webhook_id TEXT PRIMARY KEY, type, reference, status, body);
CREATE TABLE IF NOT EXISTS bookings (reference TEXT PRIMARY KEY, status, booking);
CREATE TABLE IF NOT EXISTS places (slot, reference, PRIMARY KEY (slot, reference));
"""
TIMES = ("time", "leaveat", "arriveby")
CAR = {"car": "green Skoda", "phone": "07700900123"}  # a number kept for fiction


class Books:
    def __init__(self, file: Path, capacity: int) -> None:
        self._db = sqlite3.connect(file)
        self._db.executescript(TABLES)
        self._capacity = capacity

    def answer(self, webhook_id: str, event: Json) -> tuple[int, str]:
        """The answer is stored with its effect, so a call that comes again gets it again and does nothing."""
        with self._db:
            query = "SELECT status, body FROM answers WHERE webhook_id = ?"
            if earlier := self._db.execute(query, (webhook_id,)).fetchone():
                return earlier[0], earlier[1]
            kind, booking = event["type"], event["data"]
            status, body = self._cancel(booking) if kind == "booking.cancel" else self._book(booking)
            answer = status, json.dumps(body)
            query = "INSERT INTO answers VALUES (?, ?, ?, ?, ?)"
            self._db.execute(query, (webhook_id, kind, booking["reference"], *answer))
            return answer

    def _book(self, booking: Json) -> tuple[int, Json]:
        """Makes or changes one. Either way, the call holds all that the booking is to be."""
        if not self._has_room(booking, booking["details"]):
            free = [each for each in nearby(booking) if self._has_room(booking, booking["details"] | each)]
            return 409, {"alternatives": free[:3]}
        reference, taken = booking["reference"], slots(booking, booking["details"])
        self._db.execute("REPLACE INTO bookings VALUES (?, 'confirmed', ?)", (reference, json.dumps(booking)))
        self._db.execute("DELETE FROM places WHERE reference = ?", (reference,))
        self._db.executemany("INSERT INTO places VALUES (?, ?)", [(slot, reference) for slot in taken])
        return 200, {"details": CAR} if booking["domain"] == "taxi" else {}

    def _cancel(self, booking: Json) -> tuple[int, Json]:
        self._db.execute("DELETE FROM places WHERE reference = ?", (booking["reference"],))
        query = "UPDATE bookings SET status = 'cancelled' WHERE reference = ?"
        self._db.execute(query, (booking["reference"],))
        return 200, {}

    def _has_room(self, booking: Json, details: Json) -> bool:
        query = "SELECT count(*) FROM places WHERE slot = ? AND reference != ?"
        counts = (self._db.execute(query, (slot, booking["reference"])) for slot in slots(booking, details))
        return all(count.fetchone()[0] < self._capacity for count in counts)


def slots(booking: Json, details: Json) -> list[str]:
    """One for each night of a stay, and otherwise one for its date and time."""
    days = [details.get("date") or details.get("day")]
    if "date" in details:
        days = [days_on(details["date"], night) for night in range(int(details.get("stay", 1)))]
    time = next((details[key] for key in TIMES if key in details), None)
    return [json.dumps([booking["domain"], booking["name"], day, time]) for day in days]


def nearby(booking: Json) -> list[Json]:
    """Other times on the same day or, for a booking with no time, the days that follow."""
    details = booking["details"]
    if "time" in details and details["time"] < "24:00":
        asked = datetime.strptime(details["time"], "%H:%M")
        others = [asked + timedelta(minutes=minutes) for minutes in (30, -30, 60, -60, 90, -90)]
        return [{"time": f"{other:%H:%M}"} for other in others if other.date() == asked.date()]
    if "date" in details and not details.keys() & TIMES:
        return [{"date": days_on(details["date"], days)} for days in range(1, 8)]
    return []


def days_on(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()


def main(
    secret: Annotated[str, typer.Option(envvar="CONCIERGE_BOOKING_SECRET")],
    capacity: int = 3,
    file: Path = Path("example-bookings.db"),
    host: str = "127.0.0.1",
    port: int = 8100,
) -> None:
    books, webhook = Books(file, capacity), Webhook(secret)

    async def receive(request: Request) -> Response:
        try:
            event = webhook.verify(await request.body(), dict(request.headers))
        except (WebhookVerificationError, ClientDisconnect):
            return Response(status_code=401)
        status, body = books.answer(request.headers["webhook-id"], event)
        return Response(body, status, media_type="application/json")

    app = Starlette(routes=[Route("/", receive, methods=["POST"])])
    uvicorn.run(app, host=host, port=port, log_level="warning")


if __name__ == "__main__":
    typer.run(main)
