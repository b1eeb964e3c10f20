import asyncio

import pytest

from service.api import limits
from service.api.limits import DAY, TURN, RateLimit, VisitorLimits
from service.contract.problems import ProblemError
from service.errors import ConciergeError
from service.settings import Settings, load_settings
from tests.api.calls import problem, said, say
from tests.api.website import OWNER, SENDER, SITE, new_visitor, through_rasa

BEHIND_A_PROXY = {"trusted_proxies": "127.0.0.1, 10.0.0.0/8"}


def at(addresses):
    return SITE | {"X-Forwarded-For": addresses}


async def served(requests):
    statuses = [response.status_code for response in await asyncio.gather(*requests)]
    assert {*statuses} <= {200, 429}
    return statuses.count(200)


async def test_by_default_a_flood_of_requests_or_visitors_is_cut_off_and_the_rest_go_on(publish):
    client = await publish(requests_per_minute=5)
    flooder, neighbour = await new_visitor(client), await new_visitor(client)
    assert 60 <= await served(client.get("/models", headers=flooder) for _ in range(90)) < 80
    assert await served(client.post("/visitors", headers=SITE) for _ in range(70)) == 58
    refused = await client.post("/visitors", headers=SITE)
    assert problem(refused) == (429, "rate-limited")
    assert 0 < int(refused.headers["retry-after"]) <= 60
    assert await served(say(client, "hi", headers=who) for who in (neighbour, OWNER)) == 2


async def test_saved_tokens_share_their_addresses_limit_and_refusals_do_not_spend_it(publish):
    client = await publish(visitor_requests_per_minute=2, visitors_per_address=2, **BEHIND_A_PROXY)
    here = [await new_visitor(client, at("203.0.113.1")) for _ in range(3)]
    assert [await served(say(client, "hi", headers=who) for _ in range(6)) for who in here] == [2, 2, 0]
    assert (await say(client, "hi", headers=here[2] | {"X-Forwarded-For": "203.0.113.2"})).is_success


async def test_a_visitor_past_its_turns_can_still_read(publish):
    client = await publish(visitor_turns_per_day=2)
    ann = await new_visitor(client)
    assert await served(say(client, "hi", session, headers=ann) for session in "abc") == 2
    assert (await client.get("/bookings", headers=ann)).is_success


async def test_erasures_cost_more(publish):
    client = await publish(visitor_requests_per_minute=20)
    ann = await new_visitor(client)
    assert [(await client.delete("/dialog/a1", headers=ann)).status_code for _ in range(3)] == [204, 204, 429]


async def test_rasa_senders_are_limited_as_visitors_are(publish):
    client = await publish(visitor_requests_per_minute=2, new_visitors_per_hour=2)
    assert await served(through_rasa(client, "hi") for _ in range(4)) == 2
    assert (await through_rasa(client, "hi", f"{SENDER}-2")).is_success
    assert problem(await through_rasa(client, "hi", f"{SENDER}-3")) == (429, "rate-limited")
    assert (await through_rasa(client, "again", f"{SENDER}-2")).is_success


async def test_a_visitors_burst_takes_one_place_in_each_batch(publish, agent):
    client = await publish()
    ann, bob = await new_visitor(client), await new_visitor(client)
    await asyncio.gather(
        *(say(client, "ann", f"s{i}", headers=ann) for i in range(20)), say(client, "bob", headers=bob)
    )
    assert max(batch.count("ann") for batch in agent.batches) == 1
    assert said(await client.get("/dialog/s19", headers=ann)) == ["ann"]


@pytest.mark.parametrize(
    ("first", "second", "are_one"),
    [
        ("203.0.113.1", "203.0.113.2", False),
        ("203.0.113.1", "198.51.100.9, 203.0.113.1", True),  # what the visitor wrote comes first
        ("203.0.113.1:4711", "203.0.113.1, 10.2.3.4", True),
        ("203.0.113.1", "::ffff:203.0.113.1", True),
        ("::ffff:203.0.113.1", "::ffff:203.0.113.2", False),
        ("2001:db8:0:1::1", "[2001:DB8:0:ff::2]:4711", True),
        ("2001:db8:0:1::1", "2001:db8:0:100::1", False),
        ("unknown", "nonsense", True),
    ],
)
async def test_what_counts_as_one_address_behind_a_proxy(connect, first, second, are_one):
    client = await connect(site_keys="acme:public", new_visitors_per_hour=1, **BEHIND_A_PROXY)
    await new_visitor(client, at(first))
    assert (await client.post("/visitors", headers=at(second))).status_code == (429 if are_one else 200)


@pytest.mark.parametrize(("trusted", "warnings"), [([], 1), ("10.0.0.0/8", 1), ("127.0.0.1", 0)])
async def test_an_unlisted_proxy_is_not_believed_and_is_named_once(publish, capsys, trusted, warnings):
    client = await publish(new_visitors_per_hour=1, trusted_proxies=trusted)
    arrivals = (client.post("/visitors", headers=at(f"203.0.113.{i}")) for i in range(3))
    assert await served(arrivals) == (1 if warnings else 3)
    log = capsys.readouterr().err
    assert log.count("CONCIERGE_TRUSTED_PROXIES") == warnings
    assert "203.0.113" not in log


@pytest.mark.parametrize("entry", ["*", "0.0.0.0/0", "::/0", "proxy.example", "10.0.0.1,"])
def test_a_proxy_is_an_address_or_a_network_short_of_all(monkeypatch, entry):
    monkeypatch.setenv("CONCIERGE_TRUSTED_PROXIES", entry)
    with pytest.raises(ConciergeError, match="CONCIERGE_TRUSTED_PROXIES: Give"):
        load_settings()


def test_a_limit_forgets_the_silent_and_not_one_who_keeps_trying(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CALLERS", 10)
    limit = RateLimit(1, DAY, "a day")
    limit.spend("flooder")
    for caller in map(str, range(100)):
        limit.spend(caller)
        with pytest.raises(ProblemError):
            limit.spend("flooder")
    assert sum(caller in limit for caller in map(str, range(100))) == 9


def test_an_address_has_a_days_turns_however_many_tokens_it_uses():
    allowance = VisitorLimits(Settings(visitor_turns_per_day=2, visitors_per_address=3), clock=lambda: 0)
    for visitor in "abcdef":
        allowance.spend(visitor, "here", TURN)
    with pytest.raises(ProblemError, match="6 messages a day from one address"):
        allowance.spend("g", "here", TURN)
