"""Who sees what on a public server, in both stores."""

import asyncio
import time
from types import SimpleNamespace

import pytest

from service.api import tokens
from service.store import records
from tests.api.calls import bearer, converse, metric, problem, said, say
from tests.api.fakes import ScriptedAgent
from tests.api.website import OWNER, RIVAL, SENDER, SITE, new_visitor, rate, through_rasa
from tests.dialogue.talk import OTHER_TABLE, table


@pytest.fixture
def store_url(either_store_url):
    return either_store_url


async def book(client, headers, session="a1"):
    return (await converse(client, "book", session=session, headers=headers))["booking"]["reference"]


async def listed(client, headers):
    bookings = (await client.get("/bookings", headers=headers)).json()["bookings"]
    return {booking["reference"]: booking["status"] for booking in bookings}


async def test_visitors_with_one_session_name_see_only_their_own(publish):
    client = await publish()
    ann, bob = await new_visitor(client), await new_visitor(client)
    hers, his, owners = await book(client, ann), await book(client, bob), await book(client, OWNER)
    await converse(client, f"cancel {hers}", f"cancel {owners}", session="b2", headers=bob)
    await converse(client, f"cancel {his}", session="b3", headers=bob)

    assert await listed(client, ann) == {hers: "confirmed"}
    assert await listed(client, bob) == {his: "cancelled"}
    assert await listed(client, OWNER) == {hers: "confirmed", his: "cancelled", owners: "confirmed"}
    assert await listed(client, RIVAL) == {}
    for path in (f"/bookings/{hers}", f"/bookings/{hers}.ics"):
        assert [(await client.get(path, headers=who)).status_code for who in (ann, bob)] == [200, 404]

    assert (await client.get("/dialog/b2", headers=ann)).status_code == 404
    assert (await rate(client, 1, session="b2", headers=ann)).status_code == 404
    assert (await client.delete("/dialog/a1", headers=bob)).status_code == 204
    kept = [(await client.get("/dialog/a1", headers=who)).status_code for who in (ann, bob, OWNER)]
    assert kept == [200, 404, 200]
    assert metric(await client.get("/metrics"), "visitors_total") == 2


class TestAnotherChat:
    @pytest.fixture
    def agent(self):
        days = {f"june {day}": table(date=f"2027-06-{day:02}") for day in range(1, 31)}
        return ScriptedAgent.of(phrases={"saturday": OTHER_TABLE, **days})

    async def test_it_knows_the_visitor_s_bookings_whenever_it_began(self, publish):
        client = await publish()
        ann = await new_visitor(client)
        await converse(client, "hello", session="older", headers=ann)
        reference = await book(client, ann)
        await client.delete("/dialog/a1", headers=ann)
        for session in ("older", "newer"):
            assert reference in (await converse(client, "show", session=session, headers=ann))["text"]
        assert (await converse(client, "book", session="again", headers=ann))["bookings"] == []
        await converse(client, "cancel", "yes", session="last", headers=ann)
        assert await listed(client, ann) == {reference: "cancelled"}
        assert reference not in (await converse(client, "show", session="after", headers=ann))["text"]

    async def test_it_knows_nobody_else_s_and_a_secret_key_s_knows_none(self, publish):
        client = await publish()
        await book(client, await new_visitor(client))
        await book(client, OWNER)
        for who in (await new_visitor(client), OWNER):
            assert (await converse(client, "cancel", session="b2", headers=who))["pending"] is None
            assert (await client.get("/dialog/b2", headers=who)).json()["bookings"] == []

    async def test_cancelled_bookings_hide_none_that_stands_and_do_not_count(self, publish):
        client = await publish(visitor_requests_per_minute=1000)
        ann = await new_visitor(client)
        reference = await book(client, ann)
        for day in range(1, 23):
            made = (await converse(client, f"june {day}", session=f"s{day}", headers=ann))["booking"]
            await client.post(f"/bookings/{made['reference']}/cancel", headers=OWNER)
        assert (await converse(client, "cancel", session="b2", headers=ann))["pending"][
            "reference"
        ] == reference

    async def test_a_visitor_holds_only_so_many_even_over_two_replicas(self, publish):
        replicas = [await publish(visitor_bookings=3), await publish(visitor_bookings=3)]
        ann = await new_visitor(replicas[0])
        orders = (
            converse(replicas[day % 2], f"june {day}", session=f"s{day}", headers=ann) for day in range(1, 11)
        )
        refused = [each for each in await asyncio.gather(*orders) if not each["booking"]]
        assert len(refused) == 7
        assert all("as many bookings" in each["text"] for each in refused)
        assert (await converse(replicas[0], *(f"june {day}" for day in range(1, 6)), headers=OWNER))[
            "booking"
        ]

    async def test_it_leaves_out_one_that_is_over(self, publish, monkeypatch):
        client = await publish()
        ann = await new_visitor(client)
        await book(client, ann)
        monkeypatch.setattr(records, "time", SimpleNamespace(time=lambda: time.time() + 6 * 24 * 60 * 60))
        assert (await converse(client, "cancel", session="b2", headers=ann))["pending"] is None


async def test_only_the_owner_can_name_a_visitor(publish):
    client = await publish()
    ann, bob = await new_visitor(client), await new_visitor(client)
    await say(client, "gibberish", headers=ann)
    (group,) = (await client.get("/review", headers=OWNER)).json()["groups"]
    path = f"/dialog/a1?visitor={group['examples'][0]['visitor']}"

    for stranger in (bob, RIVAL):
        assert (await client.get(path, headers=stranger)).status_code == 404
        await client.delete(path, headers=stranger)
    assert said(await client.get(path, headers=OWNER)) == ["gibberish"]
    for malformed in ("", "a/b"):
        assert (await client.delete(f"/dialog/a1?visitor={malformed}", headers=OWNER)).status_code == 422
    await client.delete(path, headers=OWNER)
    assert (await client.get("/dialog/a1", headers=ann)).status_code == 404


async def test_what_a_site_key_and_a_token_may_not_call(publish):
    client = await publish()
    paths = (await client.get("/openapi.json")).json()["paths"]
    keyed = {(method, path) for path in paths for method, each in paths[path].items() if "security" in each}

    async def forbidden(headers):
        return {call for call in keyed if (await client.request(*call, headers=headers)).status_code == 403}

    assert keyed - await forbidden(SITE) == {("post", "/visitors"), ("post", "/webhooks/rest/webhook")}
    assert await forbidden(await new_visitor(client)) == {
        ("get", "/owner"),
        ("post", "/review/done"),
        ("post", "/visitors"),
        ("get", "/review"),
        ("get", "/availability"),
        ("post", "/closures"),
        ("delete", "/closures"),
        ("post", "/bookings"),
        ("post", "/bookings/{reference}/change"),
        ("post", "/bookings/{reference}/cancel"),
        ("delete", "/bookings/{reference}/personal-details"),
    }


async def test_a_token_serves_every_replica_and_outlasts_a_change_of_keys(publish):
    first, second = await asyncio.gather(publish(), publish())
    ann = await new_visitor(first)
    reference = await book(second, ann)
    rotated = await publish(api_keys="acme:new", site_keys="acme:newer")
    assert await listed(rotated, ann) == {reference: "confirmed"}
    closed = await publish(site_keys="rival:poster")
    assert problem(await closed.get("/bookings", headers=ann)) == (401, "unauthorized")


async def test_a_token_that_this_store_did_not_sign_is_refused(publish, tmp_path):
    client = await publish()
    ours, other = [(await client.post("/visitors", headers=SITE)).json()["token"] for _ in range(2)]
    rivals = (await client.post("/visitors", headers=bearer("poster"))).json()["token"]
    elsewhere = await publish(store=f"sqlite:///{tmp_path}/another.db")
    spliced = [
        "_".join(given.split("_")[i] if i == part else ours.split("_")[i] for i in range(4))
        for part, given in ((1, rivals), (2, other), (3, other))
    ]
    same_keys = (await elsewhere.post("/visitors", headers=SITE)).json()["token"]
    for token in (*spliced, same_keys, ours[:-1], ours + "0", ours.upper()):
        assert problem(await client.get("/models", headers=bearer(token))) == (401, "unauthorized")
    assert (await client.get("/models", headers=bearer(ours))).is_success


async def test_with_only_a_site_key_nobody_is_anonymous(publish):
    client = await publish(api_keys="")
    assert problem(await say(client, "hi")) == (401, "unauthorized")
    assert (await say(client, "hi", headers=await new_visitor(client))).is_success


async def test_the_owners_server_may_make_visitors_if_it_has_a_site_key(publish):
    client = await publish(site_keys="acme:public", new_visitors_per_hour=1)
    visitors = [await new_visitor(client, OWNER) for _ in range(3)]
    assert (await say(client, "hi", headers=visitors[-1])).is_success
    refused = await client.post("/visitors", headers=RIVAL)
    assert problem(refused) == (403, "forbidden")
    assert "CONCIERGE_SITE_KEYS" in refused.json()["detail"]


async def test_a_rasa_sender_under_a_site_key_is_a_visitor_apart(publish):
    client = await publish()
    ann = await new_visitor(client)
    references = [await book(client, who, SENDER) for who in (OWNER, ann)]
    for text in ("cancel", *(f"cancel {reference}" for reference in references), "book"):
        assert (await through_rasa(client, text)).json()[0]["recipient_id"] == SENDER
    await through_rasa(client, "cancel", sender=SENDER[::-1])
    assert list((await listed(client, OWNER)).values()) == ["confirmed"] * 3
    for who in (OWNER, ann):
        assert said(await client.get(f"/dialog/{SENDER}", headers=who)) == ["book"]

    await through_rasa(await publish(), "cancel")
    assert sorted((await listed(client, OWNER)).values()) == ["cancelled", "confirmed", "confirmed"]


async def test_a_site_key_needs_a_long_sender(publish):
    client = await publish()
    for sender in ("default", 1700000000000, "x" * 19, "me" + " " * 30):
        refused = await through_rasa(client, "hi", sender)
        assert problem(refused) == (422, "invalid-request")
        assert "UUID" in refused.json()["detail"]
        assert (await through_rasa(client, "hi", sender, key="secret")).is_success


@pytest.mark.parametrize("either_store_url", ["redis"], indirect=True)
async def test_tokens_outlast_an_outage_and_a_store_that_lost_the_secret(publish, redis_server, monkeypatch):
    async def accepted(client):
        async with asyncio.timeout(30):
            while (response := await client.get("/models", headers=ann)).status_code == 503:
                await asyncio.sleep(0.05)
        return response.is_success

    monkeypatch.setattr(tokens, "_RENEW_SECONDS", 0.05)
    ann = await new_visitor(await publish())
    with redis_server.down():
        late = await publish()
        assert problem(await late.get("/models", headers=ann)) == (503, "store-unavailable")
    assert await accepted(late)
    with redis_server.full():
        assert await accepted(await publish())

    redis_server.client.flushall()
    async with asyncio.timeout(30):
        while redis_server.client.ttl("concierge:secret") <= 0:
            await asyncio.sleep(0.05)
    assert await accepted(await publish())
