"""What an owner does with bookings: list, cancel, export and erase."""

import asyncio
import csv
import io
from datetime import UTC, date, datetime

import pytest
from icalendar import Calendar
from typer.testing import CliRunner

from service.cli.app import app
from service.database import load_town
from service.dialogue.commands import Book
from service.engine import ledger
from service.store import open_store
from tests.api.calls import bearer, converse, problem, say
from tests.api.fakes import ScriptedAgent
from tests.dialogue.talk import FRIDAY, OTHER_TABLE, SATURDAY, give, want
from tests.processes import run_concierge
from tests.store.commits import AN_HOUR

PERSONAL = {"person": "Zelda Quirk", "phone": "07700900555", "email": "zq@example.com"}
ORDER = "Book it for zelda QUIRK, 07700 900555, zq@example.com"
FORMULAS = {
    "person": '=HYPERLINK("x");@SUM(A1)',
    "phone": "+447700900555",
    "email": "é@example.com",
    "note": "\x1b[2J",
}


def haircut(**details):
    return [
        Book("salon"),
        *want("salon", name="Clip, Joint"),
        *give("salon", date=FRIDAY, time="10:00", **details),
    ]


@pytest.fixture
def agent():
    return ScriptedAgent.of(phrases={"saturday": OTHER_TABLE})


@pytest.fixture
def store_url(either_store_url):
    return either_store_url


async def test_bookings_are_listed_by_date_in_pages_and_filtered(connect):
    client = await connect(api_keys="acme:ours,rival:theirs")
    await converse(client, "book", headers=bearer("theirs"))
    client.headers.update(bearer("ours"))
    later, table, room = [
        (await converse(client, text))["booking"] for text in ("saturday", "book", "book a room")
    ]
    table = (await client.post(f"/bookings/{table['reference']}/cancel")).json()

    async def listed(**query):
        return (await client.get("/bookings", params=query)).json()

    assert await listed() == await listed(limit=3) == {"bookings": [room, table, later], "next": None}
    first = await listed(limit=2)
    assert first["bookings"] == [room, table]
    assert await listed(limit=2, after=first["next"]) == {"bookings": [later], "next": None}
    for query, expected in [
        ({"date": FRIDAY}, [room, table]),
        ({"from": SATURDAY}, [later]),
        ({"to": FRIDAY, "domain": "restaurant"}, [table]),
        ({"status": "confirmed"}, [room, later]),
        ({"domain": "spa"}, []),
    ]:
        assert (await listed(**query))["bookings"] == expected
    for query in ("date=friday", "status=lost", "limit=0", "limit=501", "after=%00"):
        assert problem(await client.get(f"/bookings?{query}")) == (422, "invalid-request")


async def test_an_owner_s_cancellation_is_sent_once_and_voids_a_read_back(connect, system):
    client = await connect(**system.settings)
    made = (await converse(client, "book"))["booking"]
    await converse(client, "change")
    for _ in range(2):
        cancelled = await client.post(f"/bookings/{made['reference'].lower()}/cancel")
        assert cancelled.json() == made | {"status": "cancelled"}
    await converse(client, "yes")
    assert system.types == ["booking.make", "booking.cancel"]
    assert problem(await client.post("/bookings/NOSUCH12/cancel")) == (404, "not-found")


async def test_a_calendar_file_has_the_booking_s_time_and_state(client):
    async def event(path, **options):
        response = await client.get(f"/bookings/{path}", **options)
        assert response.headers["content-type"].startswith("text/calendar")
        (event,) = Calendar.from_ical(response.content).events
        return event

    table, room = [(await converse(client, text))["booking"]["reference"] for text in ("book", "book a room")]
    before = await event(f"{table}.ics")
    assert before.start == datetime(2027, 5, 7, 17, 30, tzinfo=UTC)  # in British Summer Time
    assert (before["summary"], before["status"]) == ("Restaurant: Jade Lantern", "CONFIRMED")
    stay = await event(room, headers={"Accept": "text/calendar"})
    assert (stay.start, stay.end) == (date(2027, 5, 7), date(2027, 5, 9))

    await client.post(f"/bookings/{table}/cancel")
    after = await event(f"{table}.ics")
    assert (after["uid"], after["status"]) == (before["uid"], "CANCELLED")
    assert after["sequence"] > before["sequence"]


async def test_a_booking_is_kept_from_its_date(connect):
    client = await connect(booking_ttl_seconds=0.01)
    booking = (await converse(client, "book"))["booking"]
    await asyncio.sleep(0.05)
    assert (await client.get("/bookings")).json()["bookings"] == [booking]


async def test_the_notice_is_for_a_demonstration_without_a_booking_system(connect, system):
    assert "no venue" in (await (await connect()).get("/models")).json()["notice"]
    assert (await (await connect(**system.settings)).get("/models")).json()["notice"] is None


async def test_erasure_leaves_the_car_of_a_taxi_that_names_nobody(connect, system):
    client = await connect(**system.settings)
    system.answers(200, {"details": {"car": "Tuk-tuk"}})
    made = (await converse(client, "book a taxi"))["booking"]
    erased = (await client.delete(f"/bookings/{made['reference']}/personal-details")).json()
    assert erased["details"]["car"] == "Tuk-tuk"


class TestWithPersonalDetails:
    @pytest.fixture
    def agent(self, tmp_path_factory):
        folder = tmp_path_factory.mktemp("town")
        (folder / "town.toml").write_text(
            '[domains.salon]\nbooking = ["date", "time", "person", "phone", "email"]'
        )
        (folder / "salons.csv").write_text('name,area\n"Clip, Joint",north\nFringe,south\n')
        phrases = {ORDER: haircut(**PERSONAL), "formulas": haircut(**FORMULAS)}
        return ScriptedAgent.of(load_town(folder), phrases)

    @pytest.fixture
    def stored(self, store_url, tmp_path, request):
        def in_redis():
            client = request.getfixturevalue("redis_server").client
            read = {
                b"string": client.get,
                b"hash": client.hgetall,
                b"zset": lambda key: client.zrange(key, 0, -1),
            }
            return repr({key: read[client.type(key)](key) for key in client.scan_iter()}).encode()

        def on_disk():
            return b"".join(file.read_bytes() for file in tmp_path.iterdir())

        return lambda: (in_redis if store_url.startswith("redis") else on_disk)().lower()

    async def test_erasure_leaves_them_nowhere(self, connect, system, stored, capsys):
        client = await connect(**system.settings)
        system.answers(409, {"alternatives": [{"time": "11:00"}]})
        await converse(client, ORDER, key="k")
        system.answers(200, {"details": {"chair": "2", "note": "Kept for ZELDA Quirk"}})
        made = (await converse(client, "yes", "yes"))["booking"]
        assert PERSONAL.items() <= system.calls[-1][1]["data"]["details"].items()
        await converse(client, f"show {made['reference']}", session="zq@example.com", key="k")
        await converse(client, "hello", session="bystander")
        calendar = (await client.get(f"/bookings/{made['reference']}.ics")).text
        assert b"quirk" in stored()

        kept = {key: made["details"][key] for key in ("day", "date", "time")}
        for _ in range(2):
            erased = await client.delete(f"/bookings/{made['reference']}/personal-details")
            assert erased.json() == made | {"details": kept}
        published = calendar + capsys.readouterr().err + (await client.get("/metrics")).text
        for place in (stored(), published.lower().encode()):
            assert [word for word in (b"quirk", b"900555", b"zq@") if word in place] == []
        assert (await client.get("/dialog/bystander")).status_code == 200

    @pytest.mark.parametrize("is_settled", [True, False])
    async def test_no_echo_of_the_operator_s_outlasts_erasure(self, connect, system, stored, is_settled):
        client = await connect(**system.settings)
        system.answers(200, {"details": {"note": "Chair for Quirk, Z.", "call": 447700900555}})
        if not is_settled:
            system.may_answer.clear()
        turn = asyncio.create_task(converse(client, ORDER))
        await system.has_had(1)
        path = f"/bookings/{system.calls[0][1]['data']['reference']}"
        if is_settled:
            assert "note" in (await turn)["booking"]["details"]
            assert "900555" not in (await client.get(f"{path}.ics")).text.replace("\r\n ", "")
        await client.delete(f"{path}/personal-details")
        system.may_answer.set()
        await turn

        booking = (await client.get(path)).json()
        assert (booking["status"], booking["details"].keys()) == ("confirmed", {"day", "date", "time"})
        assert [word for word in (b"quirk", b"900555") if word in stored()] == []

    async def test_an_erased_session_s_name_leaves_its_bookings(self, client, stored):
        reference = (await converse(client, ORDER, session="zq@example.org"))["booking"]["reference"]
        assert b"zq@example.org" in stored()
        await client.delete("/dialog/zq@example.org")
        assert b"zq@example.org" not in stored()
        assert (await client.get(f"/bookings/{reference}")).json()["status"] == "confirmed"

    async def test_erasure_reaches_every_session_however_many_spoke_of_it(self, client, stored, monkeypatch):
        monkeypatch.setattr(ledger, "_LINKS_BETWEEN_SWEEPS", 3)
        reference = (await converse(client, ORDER))["booking"]["reference"]
        for number in range(7):
            await converse(client, f"show {reference}", session=f"s{number}")
        await client.delete(f"/bookings/{reference}/personal-details")
        assert b"quirk" not in stored()

    async def test_a_booking_forgets_the_sessions_that_have_ended(self, connect, store_url, monkeypatch):
        monkeypatch.setattr(ledger, "_LINKS_BETWEEN_SWEEPS", 2)
        reference = (await converse(await connect(session_ttl_seconds=0.01), ORDER))["booking"]["reference"]
        await asyncio.sleep(0.03)
        await converse(await connect(), f"show {reference}", session="b2")
        store = await open_store(store_url, AN_HOUR)
        assert (await store.booking("", reference)).sessions == ("b2",)
        await store.close()

    async def test_erasure_spares_a_later_session_of_the_same_name(self, client):
        reference = (await converse(client, ORDER))["booking"]["reference"]
        await client.delete("/dialog/a1")
        await say(client, "hello")
        assert (
            "person" not in (await client.delete(f"/bookings/{reference}/personal-details")).json()["details"]
        )
        assert (await client.get("/dialog/a1")).status_code == 200

    async def test_the_command_s_csv_holds_no_formula(self, client, store_url, tmp_path_factory):
        async def run(*arguments):
            result = await asyncio.to_thread(
                CliRunner().invoke, app, ["bookings", "--store", store_url, *arguments]
            )
            assert result.exit_code == 0, result.exception
            return result.stdout

        reference = (await converse(client, "formulas"))["booking"]["reference"]
        file = tmp_path_factory.mktemp("export") / "friday.csv"
        await run("--date", FRIDAY, "--csv", str(file))
        (row,) = csv.DictReader(io.StringIO(file.read_text("utf-8-sig")))
        assert (row["reference"], row["date"], row["name"]) == (reference, FRIDAY, "Clip, Joint")
        assert (row["person"], row["phone"]) == ("'=HYPERLINK(\"x\");'@SUM(A1)", "'+447700900555")

        table = await run()
        assert reference in table
        assert "\x1b" not in table
        assert await run("--status", "cancelled") == ""


@pytest.mark.parametrize("either_store_url", ["sqlite"], indirect=True)
async def test_the_command_lists_the_same_from_a_server_and_from_its_store(
    connect, store_url, start_server, tmp_path
):
    keys = {"CONCIERGE_API_KEYS": "acme:ours,rival:theirs"}
    server = start_server("--store", store_url, env=keys)
    client = await connect(api_keys=keys["CONCIERGE_API_KEYS"])
    await converse(client, "book", "saturday", headers=bearer("ours"))
    wanted = ("bookings", "--from", SATURDAY, "--csv", "-")
    remote = run_concierge(tmp_path, *wanted, "--url", server.url, "--key", "ours")
    assert len(remote.stdout.splitlines()) == 2
    assert (
        run_concierge(tmp_path, *wanted, "--store", store_url, "--owner", "acme", **keys).stdout
        == remote.stdout
    )
    assert "--owner: acme, rival" in run_concierge(tmp_path, *wanted, "--store", store_url, **keys).stderr


@pytest.mark.parametrize("command", ["bookings", "review"])
async def test_a_command_says_when_the_data_is_another_owner_s(connect, store_url, command):
    async def run(*arguments, keys=None):
        arguments = [command, "--store", store_url, *arguments]
        return await asyncio.to_thread(CliRunner().invoke, app, arguments, env={"CONCIERGE_API_KEYS": keys})

    client = await connect(api_keys="acme:ours")
    assert (await run()).exit_code == 0
    await converse(client, "book", "gibberish", headers=bearer("ours"))
    for wrong in ((), ("--owner", "acne")):
        assert str((await run(*wrong)).exception).endswith("Say whose with --owner: 'acme'.")
    right = await run("--owner", "acme")
    assert (right.stderr, "jade lantern" in right.stdout or "gibberish" in right.stdout) == ("", True)

    await converse(await connect(), "hello")
    for partial in (await run(), await run(keys="new:key")):
        assert (partial.exit_code, "'acme'" in partial.stderr) == (0, True)


@pytest.mark.parametrize("command", ["bookings", "review"])
def test_a_command_makes_no_store(tmp_path, command):
    result = CliRunner().invoke(app, [command, "--store", f"sqlite:///{tmp_path}/typo/typo.db"])
    assert str(result.exception).startswith(f"There is no store at {tmp_path}/typo/typo.db")
    assert list(tmp_path.iterdir()) == []
