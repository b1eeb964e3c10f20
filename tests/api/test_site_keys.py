"""Keys in web pages: which origins may call, and with what."""

import asyncio
import re
import subprocess
from pathlib import Path

import pytest

from service.api.access import Access
from service.api.keys import Keyring
from service.errors import ConciergeError
from service.settings import Settings
from tests.api.calls import bearer, converse, problem, said, say
from tests.api.website import OWNER, SITE, new_visitor, through_rasa

SHOP = {"Origin": "https://shop.example"}
ALLOWED = "access-control-allow-origin"


def preflight(client, path, origin=SHOP):
    asked = "authorization,content-type,idempotency-key"
    headers = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": asked}
    return client.options(path, headers=origin | headers)


async def test_a_site_key_alone_lets_any_page_chat_and_read_errors(publish):
    client = await publish(api_keys="")
    for path in ("/visitors", "/dialog/a1/turn", "/bookings", "/models", "/webhooks/rest/webhook"):
        assert (await preflight(client, path)).is_success
    ann = await new_visitor(client, SITE | SHOP)
    answers = [await say(client, "hi", headers=who) for who in (ann, SHOP | bearer("stale"))]
    assert [(answer.status_code, answer.headers[ALLOWED]) for answer in answers] == [(200, "*"), (401, "*")]
    assert "access-control-allow-credentials" not in answers[0].headers


async def test_site_keys_open_nothing_to_a_secret_key_or_beyond_the_visitors_routes(publish):
    client = await publish()
    for path in ("/review", "/metrics", "/readyz"):
        assert not (await preflight(client, path)).is_success
        assert ALLOWED not in (await client.get(path, headers=SHOP)).headers
    assert problem(await client.get("/bookings", headers=OWNER | SHOP)) == (403, "secret-key-exposed")


async def test_listed_origins_are_the_only_ones_and_may_send_a_secret_key_as_a_header(publish):
    client = await publish(cors_origins=SHOP["Origin"])
    assert not (await preflight(client, "/visitors", {"Origin": "https://other.example"})).is_success
    assert (await preflight(client, "/visitors")).is_success
    assert (await client.get("/review", headers=OWNER | SHOP)).is_success
    assert problem(await client.post("/visitors", headers=OWNER | SHOP)) == (403, "secret-key-exposed")


@pytest.mark.parametrize("site_keys", ["", "acme:public"])
async def test_a_secret_key_in_the_address_of_another_sites_page_is_refused(publish, site_keys):
    client = await publish(site_keys=site_keys, cors_origins=SHOP["Origin"])
    for page in ({"Origin": "null"}, SHOP | {"Sec-Fetch-Site": "same-site"}, SHOP | OWNER, SHOP):
        refused = await through_rasa(client, "hi", "a1", key="secret", headers=page)
        assert problem(refused) == (403, "secret-key-exposed")
    assert "site key" in refused.json()["detail"]
    assert refused.headers[ALLOWED] == SHOP["Origin"]
    assert (await client.get("/dialog/a1", headers=OWNER)).status_code == 404


async def test_a_secret_key_still_serves_programs_and_the_servers_own_page(publish):
    client = await publish(allowed_hosts="chat.example")
    for page in (
        {},
        {"Origin": str(client.base_url).rstrip("/")},
        {"Origin": "https://chat.example"},
        {"Origin": "https://proxied.example", "Sec-Fetch-Site": "same-origin"},
    ):
        assert (await through_rasa(client, "hi", key="secret", headers=page)).is_success
        assert (await say(client, "hi", headers=page | OWNER)).is_success


@pytest.mark.parametrize(
    ("site_keys", "complaint"),
    [
        ("bare", "entry 1 is not OWNER:KEY."),
        ("acme:public, acme:hunter2", "entry 2 is a secret key too"),
        ("acme:public,rival:public", "entry 2 gives an earlier key a second owner"),
    ],
)
def test_a_mistaken_site_key_stops_the_start(site_keys, complaint):
    with pytest.raises(ConciergeError, match=f"CONCIERGE_SITE_KEYS: {complaint}") as refusal:
        Keyring(Settings(api_keys="acme:hunter2", site_keys=site_keys))
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("api_keys", "stray"), [("", []), ("acme:k", []), ("Acme:k", ["acme"]), ("bare", ["acme"])]
)
def test_a_site_key_whose_visitors_no_secret_key_can_see_is_noticed(api_keys, stray):
    assert Access(Settings(api_keys=api_keys, site_keys="acme:public")).stray_owners == stray


async def test_the_documented_step_keeps_a_bare_key_s_data(publish):
    before = await publish(api_keys="barekey", site_keys="")
    booking = (await converse(before, "book", headers=bearer("barekey")))["booking"]
    manual = (Path(__file__).parents[2] / "docs/configuration.md").read_text("utf-8")
    (step,) = re.findall(r"```sh\n(OWNER=.*?)```", manual, re.DOTALL)
    script = f'OLD_KEY=barekey\n{step}printf %s "$CONCIERGE_API_KEYS"'
    keys = (await asyncio.to_thread(subprocess.check_output, ["sh", "-c", script])).decode()
    owner, key = keys.split(":")

    after = await publish(api_keys=keys, site_keys=f"{owner}:public")
    assert (await after.get("/bookings", headers=bearer(key))).json()["bookings"] == [booking]
    assert said(await after.get("/dialog/a1", headers=bearer(key))) == ["book"]
    assert (await after.get("/bookings", headers=await new_visitor(after))).json()["bookings"] == []
    assert (await after.get("/bookings", headers=bearer("barekey"))).status_code == 401
