"""`concierge serve` as an operator meets it: starting, refusing to start, and starting again."""

import json
import re
import shutil
import socket

import httpx
import pytest
import trustme
from typer.testing import CliRunner

from service.cli.app import app
from service.database import load_town
from service.errors import ConciergeError
from service.inference.bundle import SHIPPED_BUNDLES
from service.settings import Settings, load_settings
from service.version import VERSION
from tests.api.calls import BOOK_A_TABLE, bearer, said, say
from tests.processes import free_port, run_concierge, wait_until

PASSWORD = "hunter2"


@pytest.fixture
def one_bundle(tmp_path):
    """A folder whose only model is the paper's, under another name."""
    shutil.copytree(SHIPPED_BUNDLES / "hred-paper", tmp_path / "bundles" / "renamed")
    return tmp_path / "bundles"


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    """Why the command, run in this process, does not start."""
    monkeypatch.setenv("CONCIERGE_STORE", f"sqlite:///{tmp_path}/store.db")
    monkeypatch.setenv("CONCIERGE_PORT", "0")
    monkeypatch.setattr("uvicorn.Config", lambda *_, **__: pytest.fail("the server started"))

    def refusal(*arguments, **env):
        error = CliRunner().invoke(app, ["serve", *map(str, arguments)], env=env).exception
        assert isinstance(error, ConciergeError)
        assert "\n" not in str(error)
        return str(error)

    return refusal


def test_an_error_is_one_line_and_a_failing_status(tmp_path):
    result = run_concierge(tmp_path, "serve", "--port", "99999")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == "error: --port: Input should be less than or equal to 65535\n"


def test_help_and_version():
    assert CliRunner().invoke(app, ["--version"]).output == f"concierge {VERSION}\n"
    help_text = CliRunner().invoke(app, ["serve", "--help"]).output
    assert all(
        f"--{name}" in help_text for name in ("host", "port", "db", "store", "model", "bundles", "device")
    )


def test_help_does_not_wait_for_the_heavy_libraries(tmp_path):
    imported = run_concierge(tmp_path, "--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "typer" in imported
    assert "numpy" not in imported


def test_an_option_overrides_its_variable_and_an_empty_variable_is_unset(monkeypatch):
    for name, value in {"PORT": "1", "DB": "multiwoz", "HOST": ""}.items():
        monkeypatch.setenv(f"CONCIERGE_{name}", value)
    settings = load_settings(port=2, db=None)
    assert (settings.port, settings.db, settings.host) == (2, "multiwoz", "127.0.0.1")


def test_the_manual_lists_every_setting(pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "configuration.md").read_text(encoding="utf-8")
    assert [name for name in Settings.model_fields if f"`CONCIERGE_{name.upper()}`" not in manual] == []


def test_it_refuses_to_start_and_names_the_cause(refusal, tmp_path):
    assert "without API keys" in refusal("--host", "0.0.0.0")
    assert "--device" in refusal("--device", "tpu")
    assert "CONCIERGE_MAX_TURNS" in refusal(CONCIERGE_MAX_TURNS="many")
    assert "CONCIERGE_API_KEYS" in refusal(CONCIERGE_API_KEYS="acme:")
    assert "CONCIERGE_NOW" in refusal(CONCIERGE_NOW="Friday")
    assert "local time" in refusal(CONCIERGE_NOW="2022-03-15T09:00Z")
    assert "CONCIERGE_BOOKING_URL" in refusal(CONCIERGE_BOOKING_URL="127.0.0.1/bookings")
    assert "CONCIERGE_BOOKING_SECRET" in refusal(CONCIERGE_BOOKING_URL="http://127.0.0.1/bookings")
    assert PASSWORD not in refusal(CONCIERGE_BOOKING_SECRET=PASSWORD)
    assert "no-town" in refusal("--db", tmp_path / "no-town")
    assert "no-bundles" in refusal("--bundles", tmp_path / "no-bundles")
    assert "no model 'gpt'" in refusal("--model", "gpt")
    assert "Cannot use" in refusal("--store", f"sqlite:///{tmp_path}")
    assert "cuda" in refusal("--device", "cuda", CUDA_VISIBLE_DEVICES="-1").lower()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in refusal("--port", taken.getsockname()[1])


@pytest.mark.parametrize(
    "permission", [{"CONCIERGE_API_KEYS": "secret"}, {"CONCIERGE_ALLOW_ANONYMOUS": "true"}]
)
def test_keys_or_explicit_consent_lift_the_loopback_rule(refusal, tmp_path, permission):
    # The missing database is found next, which stops the start before the port accepts anything.
    assert "no-town" in refusal("--host", "0.0.0.0", "--db", tmp_path / "no-town", **permission)


def test_a_damaged_bundle_stops_the_start(refusal, one_bundle):
    graph = next((one_bundle / "renamed").glob("*.onnx"))
    graph.write_bytes(graph.read_bytes()[:-1])
    assert graph.name in refusal("--bundles", one_bundle)


@pytest.mark.parametrize("backend", ["sqlite", "redis"])
def test_a_session_outlives_kill_9_and_a_change_of_model_and_database(
    start_server, request, tmp_path, one_bundle, backend
):
    store = (
        request.getfixturevalue("redis_server").url if backend == "redis" else f"sqlite:///{tmp_path}/a.db"
    )
    town = tmp_path / "town"
    town.mkdir()
    hotels = [dict(row.record) for row in load_town("sample").rows("hotel")]
    (town / "hotel_db.json").write_text(json.dumps(hotels))
    old, new = (
        start_server("--store", store),
        start_server("--store", store, "--db", town, "--bundles", one_bundle),
    )

    with httpx.Client(base_url=old.url) as client:
        booking = say(client, BOOK_A_TABLE).json()["booking"]
    old.kill()
    assert re.search(r"device (cpu|cuda), database sample \(sample data", old.log)

    with httpx.Client(base_url=new.url) as client:
        assert say(client, "What is its phone number?").json()["model"] == "renamed"
        assert (
            say(client, "I also need a cheap hotel").json()["state"]["restaurant"]["name"] == "jade lantern"
        )
        assert len(said(client.get("/dialog/a1"))) == 3
        assert client.get(f"/bookings/{booking['reference']}").json() == booking


def test_redis_over_tls_with_a_password_that_no_log_shows(start_redis, start_server, refusal, tmp_path):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "redis.pem")
    redis = start_redis(
        *("--requirepass", f"{PASSWORD}/@", "--tls-port", str(port), "--tls-auth-clients", "no"),
        *("--tls-cert-file", f"{tmp_path}/redis.pem", "--tls-key-file", f"{tmp_path}/redis.pem"),
    )
    url = f"rediss://:{PASSWORD}%2F%40@127.0.0.1:{port}/1"
    wrong_password = refusal("--store", f"redis://:{PASSWORD}@127.0.0.1:{redis.port}")
    assert wrong_password == f"{redis.url} refused the user name or password."

    with redis.down():
        env = {"CONCIERGE_API_KEYS": f"acme:{PASSWORD}"}
        trusting = start_server("--store", f"{url}?ssl_ca_certs={tmp_path}/ca.pem", env=env)
        doubting = start_server("--store", url)
        assert httpx.get(f"{trusting.url}/readyz").status_code == 503
    with httpx.Client(base_url=trusting.url, headers=bearer(PASSWORD)) as client:
        assert say(client, "hello").status_code == 200
    assert httpx.get(f"{doubting.url}/readyz").status_code == 503

    wait_until(lambda: "certificate verify failed" in doubting.log)
    log = trusting.log + doubting.log
    assert PASSWORD not in log
    assert all(json.loads(line)["level"] for line in log.splitlines())
