"""Sends turns to two replicas while they, Redis and the booking system are killed, then audits both sides.

Run it with `make soak`. The seed fixes the messages, and the faults with the turn at which each strikes.
"""

import asyncio
import json
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

import httpx
import typer

from benchmarks.page import update_page
from service.database.sources import SAMPLE
from tests.api.calls import A_MONDAY
from tests.processes import ExampleSystem, RedisServer, Server
from tests.receivers import Receiver
from training.report.markdown import table

CLIENTS = 16
TURNS_PER_VISIT = 5
VISITS_PER_SESSION = 2
TURNS_PER_LEG = 250
CAPACITY = 3  # the booking system's, for each time
TABLES = 5  # the town's, each held for an hour and so over two of the times
VENUES = ("Jade Lantern", "Forno Rosso")
SETTLING_SECONDS = 120
SERVICE_FAULTS = ("kill_replica", "stop_replica", "kill_redis", "hang_redis")
SYSTEM_FAULTS = ("kill_system", "hang_system")
TIMES = ("18:00", "18:30", "19:00", "19:30", "20:00")
ASIDES = (
    "I need a cheap hotel in the north.",
    "What is the phone number?",
    "I need a train from Cambridge to Ely on Monday after 9:00.",
    "Are there any museums in the centre?",
)
MUST_BE_ZERO = {
    "lost": "Acknowledged turns that were lost",
    "doubled": "Turns stored twice",
    "lost_bookings": "Bookings lost",
    "stray_bookings": "Bookings stored without their turn",
    "unsettled": "Bookings left unsettled",
    "disagreements": "Bookings on which the two sides differ",
    "made_twice": "Bookings made twice",
    "falsely_told": "Answers with a booking, change or cancellation that the system never accepted",
    "falsely_worded": "Replies that said “booked” of what was only requested, or refused",
    "overbooked": "Times with more bookings than tables",
    "over_capacity": "Times with more bookings than the town's capacity",
    "miscounted": "Times at which the diary differs from the bookings",
    "lost_notifications": "Bookings, changes and cancellations that the owner was never told of",
    "false_notifications": "Notifications of what never happened",
}
# The books hold a booking only as it last stood, and a user may have been told of any earlier form.
KEEP_HISTORY = (
    "CREATE TABLE history (booking)",
    "CREATE TRIGGER kept AFTER INSERT ON bookings BEGIN INSERT INTO history VALUES (NEW.booking); END",
)


@dataclass
class Turn:
    """A turn with a key is sent until it is acknowledged. One without is sent once."""

    session: str
    text: str  # unique in its session. Its {own} and {latest} references are filled in when it is first sent
    key: str | None
    answer: dict | None = None


class Cluster:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._folder, self._stack = folder, stack
        self.redis = RedisServer(folder, "--appendfsync", "always")
        stack.callback(self.redis.kill)
        self.system = ExampleSystem(folder, CAPACITY)
        stack.callback(self.system.kill)
        for statement in KEEP_HISTORY:
            self.system.query(statement)
        settings = shutil.copytree(SAMPLE, folder / "town") / "town.toml"
        settings.write_text(settings.read_text().replace("capacity = 40", f"capacity = {TABLES}"))
        self.receiver = stack.enter_context(Receiver().serving())
        self.replicas = [self._start_replica(), self._start_replica()]

    def strike(self, fault: str, replica: int) -> None:
        outages = {
            "kill_redis": (self.redis.down, 0.3),
            "hang_redis": (self.redis.hung, 1.5),
            "kill_system": (self.system.down, 0.3),
            "hang_system": (self.system.hung, 3.5),  # longer than a call may take
        }
        if fault in outages:
            outage, seconds = outages[fault]
            with outage():
                time.sleep(seconds)
        else:
            process = self.replicas[replica].process
            (process.kill if fault == "kill_replica" else process.terminate)()
            process.wait()
            self.replicas[replica] = self._start_replica()

    def _start_replica(self) -> Server:
        env = A_MONDAY | self.system.env | {"CONCIERGE_NOTIFY_URLS": self.receiver.url}
        server = Server(self._folder, "--db", "town", "--store", self.redis.url, env=env)
        self._stack.callback(server.kill)
        assert server.url
        return server


def visit(days: int, chance: random.Random) -> list[str]:
    """Books a table, and acts twice more: on that booking, on the latest of anyone's, or on none."""
    day = date(2027, 5, 4) + timedelta(chance.randrange(days))
    venue, time = chance.choice(VENUES), chance.choice(TIMES)
    texts = [f"Please book a table at {venue} for 2 people on {day.day} {day:%B} at {time}."]
    while len(texts) < TURNS_PER_VISIT:
        reference = chance.choice(("{own}", "{own}", "{latest}"))
        change = f"Change booking {reference} to {chance.choice(TIMES)}."
        texts += chance.choice(
            ([change, "Yes."], [f"Cancel booking {reference}.", "Yes."], chance.sample(ASIDES, 2))
        )
    return texts


def script(count: int, chance: random.Random) -> list[list[Turn]]:
    """Neighbouring visits share a session, so the clients race. Trailing spaces tell like messages apart."""
    per_session = TURNS_PER_VISIT * VISITS_PER_SESSION
    days = count // 250 + 1  # so that the tables run out
    texts = [text for _ in range(count // TURNS_PER_VISIT) for text in visit(days, chance)]
    turns = [
        Turn(
            session=f"soak-{number // per_session}",
            text=text + " " * (number % per_session),
            key=f"key-{number}" if chance.random() < 0.5 else None,
        )
        for number, text in enumerate(texts)
    ]
    return [turns[start : start + TURNS_PER_VISIT] for start in range(0, len(turns), TURNS_PER_VISIT)]


class Traffic:
    def __init__(self, cluster: Cluster, client: httpx.AsyncClient) -> None:
        self._cluster, self._client = cluster, client
        self._latest = "NONE2345"
        self.answers = Counter()

    async def send_through_faults(
        self, visits: list[list[Turn]], faults: dict[str, Turn], replica: int
    ) -> None:
        """Each fault strikes as its turn is sent. Returns when all is sent and the cluster is whole."""
        pending = iter(visits)

        async def talk() -> None:
            for turns in pending:
                own = self._latest
                for turn in turns:
                    for fault in (fault for fault, trigger in faults.items() if trigger is turn):
                        tasks.create_task(asyncio.to_thread(self._cluster.strike, fault, replica))
                    turn.text = turn.text.format(own=own, latest=self._latest)
                    while not await self._send(turn):
                        await asyncio.sleep(0.1)
                        if not turn.key:
                            break
                    if turn is turns[0] and turn.answer and turn.answer["bookings"]:
                        own = self._latest = turn.answer["bookings"][-1]["reference"]

        async with asyncio.TaskGroup() as tasks:
            for _ in range(CLIENTS):
                tasks.create_task(talk())

    async def _send(self, turn: Turn) -> bool:
        url = f"{random.choice(self._cluster.replicas).url}/dialog/{turn.session}/turn"
        headers = {"Idempotency-Key": turn.key} if turn.key else {}
        try:
            response = await self._client.post(url, json={"text": turn.text}, headers=headers)
        except httpx.ConnectError:
            return await self._send(turn)  # nothing was sent, so a load balancer would pick again
        except httpx.TransportError:
            self.answers["connection_lost"] += 1
            return False
        assert response.status_code in (200, 409, 503), response.text
        self.answers[
            "replayed" if "idempotent-replayed" in response.headers else str(response.status_code)
        ] += 1
        if response.is_success:
            turn.answer = response.json()
        return response.is_success


async def exercise(cluster: Cluster, visits: list[list[Turn]], chance: random.Random) -> dict:
    faults, per_leg = Counter(), TURNS_PER_LEG // TURNS_PER_VISIT
    async with httpx.AsyncClient(timeout=30) as client:
        traffic = Traffic(cluster, client)
        for start in range(0, len(visits), per_leg):
            leg = visits[start : start + per_leg]
            kinds = chance.choice(SERVICE_FAULTS), chance.choice(SYSTEM_FAULTS)
            triggers = {fault: chance.choice(chance.choice(leg)) for fault in kinds}
            await traffic.send_through_faults(leg, triggers, replica=chance.randrange(2))
            faults.update(kinds)
    return {"faults": dict(sorted(faults.items())), "answers": dict(sorted(traffic.answers.items()))}


def settled_bookings(client: httpx.Client) -> dict[str, dict]:
    """All of them, once none is `requested` or the time is up."""
    deadline = time.monotonic() + SETTLING_SECONDS
    while client.get("/bookings?status=requested").json()["bookings"] and time.monotonic() < deadline:
        time.sleep(1)
    bookings, after = {}, ""
    while after is not None:
        page = client.get("/bookings", params={"limit": 500, "after": after}).json()
        bookings |= {booking["reference"]: booking for booking in page["bookings"]}
        after = page["next"]
    return bookings


def audit_turns(client: httpx.Client, turns: list[Turn], bookings: dict[str, dict]) -> dict:
    sessions = [client.get(f"/dialog/{name}") for name in {turn.session for turn in turns}]
    stored = [session.json() for session in sessions if session.status_code != 404]
    in_sessions = {booking["reference"] for session in stored for booking in session["bookings"]}
    lines = [(session["session"], line) for session in stored for line in session["turns"]]
    copies = Counter((name, line["user"]) for name, line in lines)
    whole = {(name, line["turn"], line["user"], line["text"]) for name, line in lines}
    answered = [turn for turn in turns if turn.answer]
    promised = {booking["reference"] for turn in answered for booking in turn.answer["bookings"]}
    return {
        "acknowledged": len(answered),
        "stored_unacknowledged": sum((t.session, t.text) in copies for t in turns if not t.answer),
        "lost": sum((t.session, t.answer["turn"], t.text, t.answer["text"]) not in whole for t in answered),
        "doubled": copies.total() - len(copies),
        "lost_bookings": len((promised | in_sessions) - bookings.keys()),
        "stray_bookings": len(bookings.keys() - in_sessions),
    }


def audit_places(client: httpx.Client, turns: list[Turn], bookings: dict[str, dict]) -> dict:
    """Holds the diary against a count of the bookings that stand."""
    seated, counted = Counter(), Counter()
    tables = [each for each in bookings.values() if (each["name"] or "").title() in VENUES]
    for each in (each for each in tables if each["status"] == "confirmed"):
        start = datetime.fromisoformat(f"{each['details']['date']}T{each['details']['time']}")
        seated.update((each["name"], f"{start + timedelta(minutes=gap):%F %H:%M}") for gap in (0, 30))
    for day in {each["details"]["date"] for each in tables}:
        for name in VENUES:
            (venue,) = client.get("/availability", params={"date": day, "name": name}).json()["venues"]
            counted.update(
                {(venue["name"], f"{day} {slot['time']}"): slot["taken"] for slot in venue["times"]}
            )
    return {
        "told_of_no_room": sum("has no room" in turn.answer["text"] for turn in turns if turn.answer),
        "over_capacity": sum(count > TABLES for count in seated.values()),
        "miscounted": sum(seated[key] != counted[key] for key in {*seated, *counted}),
    }


def terms(booking: dict) -> tuple:
    return booking["reference"], booking["name"], frozenset(booking["details"].items())


def audit_system(system: ExampleSystem, turns: list[Turn], bookings: dict[str, dict]) -> dict:
    """Holds our bookings, and what users were told, against the booking system's own books."""
    made = (each for each in bookings.values() if each["status"] != "refused")
    ours = {each["reference"]: {key: each[key] for key in each.keys() - {"refused"}} for each in made}
    books = system.query("SELECT reference, status, booking FROM bookings")
    theirs = {reference: json.loads(booking) | {"status": status} for reference, status, booking in books}
    calls = system.query("SELECT type, reference, status FROM answers")
    makes = Counter(reference for kind, reference, _ in calls if kind == "booking.make")
    accepted = {terms(json.loads(booking)) for (booking,) in system.query("SELECT booking FROM history")}
    cancelled = {terms(each) for each in theirs.values() if each["status"] == "cancelled"}
    truths = {"confirmed": accepted, "cancelled": cancelled}
    answers = [turn.answer for turn in turns if turn.answer and turn.answer["bookings"]]
    told = [booking for answer in answers for booking in answer["bookings"]]
    unmade = [each for each in answers if not any(b["status"] in truths for b in each["bookings"])]
    results = Counter(f"{kind} {'refused' if status == 409 else 'accepted'}" for kind, _, status in calls)
    disputed = [reference for reference in {*ours, *theirs} if ours.get(reference) != theirs.get(reference)]
    for reference in disputed:
        print(f"ours: {ours.get(reference)}\ntheirs: {theirs.get(reference)}", file=sys.stderr)
    return {
        "bookings": dict(sorted(Counter(each["status"] for each in bookings.values()).items())),
        "calls": dict(sorted(results.items())),
        "told": dict(sorted(Counter(each["status"] for each in told).items())),
        "unsettled": sum(each["status"] == "requested" for each in bookings.values()),
        "disagreements": len(disputed),
        "made_twice": makes.total() - len(makes),
        "falsely_told": sum(terms(b) not in truths[b["status"]] for b in told if b["status"] in truths),
        "falsely_worded": sum("booked" in answer["text"] for answer in unmade),
        "overbooked": len(
            system.query(f"SELECT slot FROM places GROUP BY slot HAVING count(*) > {CAPACITY}")
        ),
    }


def audit_notifications(system: ExampleSystem, receiver: Receiver) -> dict:
    """Holds what the owner was sent against all that the booking system did. A kill may repeat a message."""
    due, latest = Counter(), {}
    for (record,) in system.query("SELECT booking FROM history ORDER BY rowid"):
        booking = json.loads(record)
        reference, before = booking["reference"], latest.get(booking["reference"])
        if not before or terms(before) != terms(booking):
            due[
                "Booking changed" if before else "New booking", reference, booking["details"].get("time")
            ] += 1
        latest[reference] = booking
    for (reference,) in system.query("SELECT reference FROM bookings WHERE status = 'cancelled'"):
        due["Booking cancelled", reference, latest[reference]["details"].get("time")] += 1

    def subject(message: dict) -> tuple:
        lines = dict(line.partition(": ")[::2] for line in message["message"].splitlines())
        return message["title"].partition(":")[0], lines["Reference"], lines.get("Time")

    def received() -> Counter:
        return Counter(subject(each) for each in receiver.messages if "\nReference: " in each["message"])

    deadline = time.monotonic() + SETTLING_SECONDS
    while due - received() and time.monotonic() < deadline:
        time.sleep(1)
    sent = received()
    return {
        "notifications": {"due": due.total(), "repeated": (sent - due).total()},
        "lost_notifications": (due - sent).total(),
        "false_notifications": len(sent.keys() - due.keys()),
    }


def as_markdown(result: dict) -> str:
    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {name.removeprefix('booking.')}" for name, count in counts.items())

    rows = [
        ("Faults", listed({f"`{fault}`": count for fault, count in result["faults"].items()})),
        ("Turns acknowledged", f"{result['acknowledged']:,} of {result['turns']:,}"),
        ("Turns stored, though a fault cut off their answer", result["stored_unacknowledged"]),
        ("The booking system's answers", listed(result["calls"])),
        ("Replies that said there was no room", result["told_of_no_room"]),
        ("Notifications to the owner", listed(result["notifications"])),
        ("Bookings at the end", listed(result["bookings"])),
        *((f"**{title}**", f"**{result[key]}**") for key, title in MUST_BE_ZERO.items()),
    ]
    return table((f"Seed {result['seed']}, `{result['model']}`", ""), rows)


def main(turns: int = 10_000, seed: int = 1, output: Path | None = None, page: Path | None = None) -> None:
    chance, started = random.Random(seed), time.monotonic()
    visits = script(turns, chance)
    scripted = [turn for turns in visits for turn in turns]
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        cluster = Cluster(Path(folder), stack)
        model = httpx.get(f"{cluster.replicas[0].url}/models").json()["default"]
        result = {"seed": seed, "turns": len(scripted), "clients": CLIENTS, "model": model}
        result |= asyncio.run(exercise(cluster, visits, chance))
        with httpx.Client(base_url=cluster.replicas[0].url, timeout=30) as client:
            bookings = settled_bookings(client)
            result |= audit_turns(client, scripted, bookings) | audit_system(
                cluster.system, scripted, bookings
            )
            result |= audit_places(client, scripted, bookings)
            result |= audit_notifications(cluster.system, cluster.receiver)
        result["seconds"] = round(time.monotonic() - started)
    report = json.dumps(result, indent=2)
    print(report)
    if output:
        output.write_text(f"{report}\n", encoding="utf-8")
    if page:
        update_page(page, as_markdown(result))
    if len(result["calls"]) < 5 or not result["told_of_no_room"]:
        sys.exit("The run proves little: it did not make, change, cancel, meet refusals and fill a venue.")
    sys.exit(any(result[count] for count in MUST_BE_ZERO))


if __name__ == "__main__":
    typer.run(main)
