import httpx
import pytest

from service.errors import ConciergeError
from service.settings import load_settings
from tests.api.calls import bearer, problem, said, say

STRANGER = {"Host": "stranger.example:8000", "Origin": "http://stranger.example:8000"}


@pytest.mark.parametrize(
    "host", ["localhost", "LOCALHOST.:80", "chat.localhost:8000", "127.0.0.1:1", "[::1]:8000", "10.1.2.3"]
)
def test_its_own_page_is_served_under_localhost_and_any_address(live, host):
    assert say(live, "hi", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


@pytest.mark.parametrize(
    "host", ["stranger.example", "localhost.example", "127.0.0.1.example", "xlocalhost", "a@localhost", "["]
)
def test_another_name_can_neither_read_nor_write(live, host):
    say(live, "mine", "private")
    before = said(live.get("/dialog/private"))
    headers = {"Host": host}
    for response in (
        say(live, "cancel", "private", headers=headers),
        live.get("/dialog/private", headers=headers),
        live.delete("/dialog/private", headers=headers),
        live.get("/", headers=headers),
    ):
        assert problem(response) == (403, "unknown-host")
    assert said(live.get("/dialog/private")) == before


@pytest.mark.parametrize("origin", ["https://stranger.example", "null", "http://127.0.0.1:1"])
def test_another_page_is_refused(live, origin):
    assert problem(say(live, "hi", headers={"Origin": origin})) == (403, "unknown-origin")


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/metrics"])
def test_probes_and_scrapes_come_under_any_name(live, path):
    assert live.get(path, headers=STRANGER).status_code == 200


def test_listed_names_and_origins_are_served(start_server):
    env = {
        "CONCIERGE_ALLOWED_HOSTS": "concierge, Chat.example",
        "CONCIERGE_CORS_ORIGINS": "https://shop.example",
    }
    with httpx.Client(base_url=start_server(env=env).url) as client:
        assert say(client, "hi", headers={"Host": "concierge:8000"}).is_success
        assert say(client, "hi", headers={"Origin": "https://chat.example"}).is_success
        assert say(client, "hi", headers={"Origin": "https://shop.example"}).is_success
        assert problem(say(client, "hi", headers=STRANGER)) == (403, "unknown-host")


@pytest.mark.parametrize("settings", [{"api_keys": "acme:secret"}, {"allowed_hosts": "*"}])
async def test_keys_or_a_star_open_every_name(connect, settings):
    client = await connect(**settings)
    assert (await say(client, "hi", headers=STRANGER | bearer("secret"))).is_success


async def test_a_server_with_keys_takes_a_key_from_any_page(connect):
    client = await connect(api_keys="acme:secret")
    assert (await say(client, "hi", headers={"Origin": "https://shop.example"} | bearer("secret"))).is_success


@pytest.mark.parametrize("entry", ["https://chat.example", "chat.example:8000", "*.example", "a,,b"])
def test_an_entry_that_could_never_match_stops_the_start(monkeypatch, entry):
    monkeypatch.setenv("CONCIERGE_ALLOWED_HOSTS", entry)
    with pytest.raises(ConciergeError, match="CONCIERGE_ALLOWED_HOSTS: Give names"):
        load_settings()
