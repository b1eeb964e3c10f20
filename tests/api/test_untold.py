"""An operator's own town, where nobody hears of a booking."""

import asyncio
import shutil

import pytest
from typer.testing import CliRunner

from service.agent.agent import Agent
from service.cli.app import app
from service.database import load_town
from service.database.sources import SAMPLE
from service.engine.live import LiveAgent
from tests.api.calls import converse
from tests.api.fakes import ScriptedAgent
from tests.dialogue.talk import NOW
from training.evaluation.consent import taken_as_given

UNTOLD = "but the venue has not been told, so please call 01632 960123"


@pytest.fixture(scope="module")
def own_town(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    (folder / "restaurants.csv").write_text("name,phone\nJade Lantern,01632 960123\nCrumbs,\n")
    shutil.copy(SAMPLE / "taxi_db.json", folder)
    return load_town(folder)


@pytest.fixture
def agent(own_town):
    return ScriptedAgent.of(own_town, consent=taken_as_given)


async def test_each_reply_about_a_booking_says_that_it_is_only_recorded(client):
    assert "no venue" in (await client.get("/models")).json()["notice"]
    for message, status in (
        ("book", "confirmed"),
        ("show", None),
        ("move", "confirmed"),
        ("cancel", "cancelled"),
    ):
        turn = await converse(client, message)
        assert "recorded" in turn["text"]
        assert UNTOLD in turn["text"]
        assert not any(word in turn["text"] for word in ("booked", "confirmed"))
        assert status is None or turn["booking"]["status"] == status


async def test_no_car_is_made_up_and_none_is_shown_from_before(client, connect, store_url):
    turn = await converse(client, "book a taxi")
    assert "the company has not been told" in turn["text"]
    assert not {"car", "phone"} & turn["booking"]["details"].keys()

    sample = await connect(live=LiveAgent(ScriptedAgent.of(consent=taken_as_given)))
    invented = (await converse(sample, "book a taxi", session="b"))["booking"]
    assert "car" in invented["details"]
    assert "car" not in (await client.get(f"/bookings/{invented['reference']}")).json()["details"]
    listed = await asyncio.to_thread(CliRunner().invoke, app, ["bookings", "--store", store_url])
    assert invented["reference"] in listed.stdout
    assert invented["details"]["car"] not in listed.stdout


async def test_with_a_booking_system_it_is_booked(connect, system):
    turn = await converse(await connect(**system.settings), "book")
    assert "booked" in turn["text"]
    assert "not been told" not in turn["text"]


async def test_every_model_says_so(connect, own_town):
    client = await connect(live=LiveAgent(agent := Agent.load(own_town, now=NOW)))
    for model in agent.models:
        for message in ("Book Jade Lantern for 2 people on Friday at 18:30", "Show my bookings"):
            assert UNTOLD in (await converse(client, message, session=model, model=model))["text"]
