import pytest

from service.api.access import Access
from service.api.limits import RateLimit
from service.contract.problems import ProblemError
from service.errors import ConciergeError
from service.settings import Settings
from tests.api.calls import bearer, problem, said, say

PUBLIC = {"/healthz", "/readyz", "/metrics", "/webhooks/rest/"}


@pytest.mark.parametrize(
    "headers", [{}, bearer(""), bearer("acme"), bearer("acme:k1"), {"Authorization": "k1"}]
)
async def test_every_operation_but_the_probes_needs_a_key(connect, headers):
    client = await connect(api_keys="acme:k1")
    paths = (await client.get("/openapi.json")).json()["paths"]
    assert paths.keys() > PUBLIC
    for path, operations in paths.items():
        for method in operations:
            response = await client.request(method, path, headers=headers)
            assert response.status_code == (200 if path in PUBLIC else 401), path


async def test_data_belongs_to_the_owner_and_survives_a_change_of_key(connect):
    before = await connect(api_keys="acme:old, rival:theirs, bare")
    reference = (await say(before, "book", headers=bearer("old"))).json()["booking"]["reference"]
    for stranger in (bearer("theirs"), bearer("bare")):
        assert (await before.get("/dialog/a1", headers=stranger)).status_code == 404
        assert (await before.get(f"/bookings/{reference}", headers=stranger)).status_code == 404
        await before.delete("/dialog/a1", headers=stranger)
        assert (await say(before, "mine", headers=stranger)).json()["turn"] == 1

    after = await connect(api_keys="acme:new")
    assert problem(await after.get("/dialog/a1", headers=bearer("old"))) == (401, "unauthorized")
    assert said(await after.get("/dialog/a1", headers=bearer("new"))) == ["book"]
    assert (await after.get(f"/bookings/{reference}", headers=bearer("new"))).status_code == 200


async def test_a_bare_key_is_not_stored(connect, tmp_path):
    client = await connect(api_keys="hunter2")
    assert (await say(client, "hi", headers=bearer("hunter2"))).status_code == 200
    assert not any(b"hunter2" in file.read_bytes() for file in tmp_path.iterdir())


@pytest.mark.parametrize(
    "keys", [",", " ", "acme:", ":hunter2", "hunter2,", "hunter2 x", "a:hunter2,b:hunter2"]
)
def test_a_malformed_list_of_keys_is_refused_without_being_quoted(keys):
    with pytest.raises(ConciergeError, match="CONCIERGE_API_KEYS: entry") as refusal:
        Access(Settings(api_keys=keys))
    assert "hunter2" not in str(refusal.value)


async def test_each_key_has_its_own_limit_and_probes_have_none(connect):
    client = await connect(api_keys="acme:k1,acme:k2", requests_per_minute=1)
    assert (await say(client, "one", headers=bearer("k1"))).status_code == 200
    refused = await say(client, "two", headers=bearer("k1"))
    assert problem(refused) == (429, "rate-limited")
    assert 0 < int(refused.headers["retry-after"]) <= 60
    assert said(await client.get("/dialog/a1", headers=bearer("k2"))) == ["one"]
    assert [(await client.get("/healthz")).status_code for _ in range(2)] == [200, 200]


def test_an_allowance_refills_evenly_and_holds_one_minute_at_most():
    def spend_all():
        for spent in range(100):
            try:
                limit.spend("key")
            except ProblemError as refusal:
                return spent, refusal.response.headers["retry-after"]
        return None

    now = 0.0
    limit = RateLimit(6, 60, "requests a minute", clock=lambda: now)
    assert spend_all() == (6, "10")
    now += 25
    assert spend_all() == (2, "5")
    now += 3600
    assert spend_all() == (6, "10")


@pytest.mark.parametrize(
    ("configured", "is_allowed"),
    [([], False), ("https://other.example", False), ("https://other.example, https://App.example/", True)],
)
async def test_cors_is_closed_unless_the_origin_is_listed(connect, configured, is_allowed):
    client = await connect(cors_origins=configured)
    origin = {"Origin": "https://app.example"}
    asked = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type,authorization",
    }
    preflight = await client.options("/dialog/a1/turn", headers=origin | asked)
    for response in (
        preflight,
        await say(client, "hi", headers=origin),
        await say(client, "", headers=origin),
    ):
        assert ("access-control-allow-origin" in response.headers) is is_allowed
    assert preflight.is_success is is_allowed
