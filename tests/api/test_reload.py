"""A town that changes under a running server."""

import asyncio
import signal

import httpx
import pytest

from service.database import fingerprint, load_town
from service.dialogue.commands import Ask, Book
from service.engine import live as live_module
from service.engine.live import LiveAgent
from tests.api.calls import converse, metric, say
from tests.api.fakes import ScriptedAgent
from tests.dialogue.talk import FRIDAY, give, want
from tests.processes import wait_until

CONFIG = '[domains.salon]\nbooking = ["date", "time"]\nprivate = ["takings"]\n'
SALONS = "name,area,phone,takings\nClip Joint,north,01632 960001,hush-hush\nFringe,south,01632 960002,hush\n"
NAMED = want("salon", name="Clip Joint")


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "town"
    folder.mkdir()
    (folder / "town.toml").write_text(CONFIG)
    (folder / "salons.csv").write_text(SALONS)
    return folder


@pytest.fixture
def agent(folder):
    phrases = {
        "about it": [*NAMED, Ask("salon")],
        "book it": [Book("salon"), *NAMED, *give("salon", date=FRIDAY, time="10:00")],
    }
    return ScriptedAgent.of(load_town(folder), phrases)


@pytest.fixture
async def client(connect, agent, folder, monkeypatch):
    monkeypatch.setattr(live_module, "_LOOK_SECONDS", 0.01)
    return await connect(live=LiveAgent(agent, str(folder), folder, fingerprint(folder)))


async def reloads(client, result, count):
    """Turns go on meanwhile."""
    async with asyncio.timeout(20):
        while metric(await client.get("/metrics"), "town_reloads_total", result=result) < count:
            await converse(client, "hello", session="bystander")
            await asyncio.sleep(0.01)


async def test_a_changed_file_is_served_and_a_bad_one_keeps_the_old_town(client, folder, capsys):
    async def phone():
        return (await converse(client, "about it"))["entities"][0]["phone"]

    (folder / "salons.csv").write_text(SALONS.replace("960001", "960009"))
    await reloads(client, "loaded", 1)
    assert await phone() == "01632 960009"

    (folder / "town.toml").write_text("[domains.salon\n")
    await reloads(client, "failed", 1)
    assert await phone() == "01632 960009"
    (complaint,) = (line for line in capsys.readouterr().err.splitlines() if "not reloaded" in line)
    assert "town.toml" in complaint


async def test_a_session_and_its_booking_outlive_their_domain(client, folder):
    booking = (await converse(client, "book it"))["booking"]
    (folder / "town.toml").unlink()
    (folder / "salons.csv").rename(folder / "cafes.csv")
    await reloads(client, "loaded", 1)
    assert (await client.get("/models")).json()["database"]["domains"] == ["cafe"]
    assert (await client.get("/dialog/a1")).json()["state"]["salon"]["name"] == "Clip Joint"
    assert (await client.get(f"/bookings/{booking['reference']}.ics")).status_code == 200
    assert (await converse(client, "cancel", "yes"))["booking"] == booking | {"status": "cancelled"}


async def test_a_private_column_reaches_no_client(client):
    answers = [await say(client, text) for text in ("about it", "book it")]
    reference = answers[1].json()["booking"]["reference"]
    paths = ("dialog/a1", "bookings", f"bookings/{reference}.ics", "models", "metrics", "openapi.json")
    seen = "".join(each.text for each in (*answers, *[await client.get(path) for path in paths]))
    assert "01632 960001" in seen
    assert "hush" not in seen
    assert "takings" not in seen


async def test_it_stays_private_when_town_toml_is_emptied(client, folder):
    (folder / "town.toml").write_text(CONFIG.replace("takings", "area"))
    await reloads(client, "loaded", 1)
    (folder / "town.toml").write_text("")
    await reloads(client, "loaded", 2)
    assert (await converse(client, "about it"))["entities"] == [
        {"name": "Clip Joint", "phone": "01632 960001"}
    ]


@pytest.mark.parametrize("option", [(), ("--reload",)], ids=["SIGHUP", "--reload"])
def test_a_real_server_reloads(start_server, folder, option):
    server = start_server("--db", folder, *option)
    with httpx.Client(base_url=server.url) as client:
        (folder / "cafes.csv").write_text(SALONS)
        if not option:
            server.process.send_signal(signal.SIGHUP)
        wait_until(lambda: "cafe" in client.get("/models").json()["database"]["domains"])
        assert say(client, "hello").status_code == 200
