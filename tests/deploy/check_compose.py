import json
import subprocess
import sys

import httpx
import pytest
import yaml

from service.settings import Settings
from tests.deploy.tools import ROOT, run
from tests.processes import BOOKING_SECRET, environment, free_port


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    def render(*profile):
        env = environment(tmp_path_factory.mktemp("compose"))
        return json.loads(run("docker-compose", *profile, "config", "--format=json", env=env))["services"]

    assert render().keys() == {"concierge", "redis", "prometheus", "grafana"}
    return render("--profile=gpu", "--profile=bookings")


def test_ports_are_published_on_loopback_only(services):
    addresses = {port.get("host_ip") for service in services.values() for port in service.get("ports", [])}
    assert addresses == {"127.0.0.1"}
    assert "ports" not in services["redis"]


def test_every_mounted_file_exists(services):
    mounts = [
        mount for service in services.values() for mount in service["volumes"] if mount["type"] == "bind"
    ]
    assert mounts
    assert [mount["source"] for mount in mounts if not (ROOT / mount["source"]).is_file()] == []


@pytest.mark.parametrize(("name", "target"), [("concierge", "cpu"), ("concierge-gpu", "cuda")])
def test_a_replica_is_configured_and_scraped(services, monkeypatch, name, target):
    replica = services[name]
    assert f" AS {replica['build']['target']}\n" in (ROOT / "Dockerfile").read_text()
    assert replica["build"]["target"] == target

    for variable, value in replica["environment"].items():
        assert variable.removeprefix("CONCIERGE_").lower() in Settings.model_fields
        monkeypatch.setenv(variable, value)
    assert (Settings().db, Settings().allow_anonymous) == ("multiwoz", True)
    assert {name, *replica["networks"]["default"]["aliases"]} <= {*Settings().allowed_hosts}

    (job,) = yaml.safe_load((ROOT / "monitoring/prometheus.yml").read_text())["scrape_configs"]
    (discovery,) = job["dns_sd_configs"]
    assert discovery["names"] == replica["networks"]["default"]["aliases"]
    assert discovery["port"] == replica["ports"][0]["target"]


def test_the_example_booking_system_starts_by_its_command(services, tmp_path):
    system, port = services["booking-system"], free_port()
    _, script, *options = system["entrypoint"]
    (source,) = (mount["source"] for mount in system["volumes"] if mount["target"] == script)
    env = environment(tmp_path, **dict.fromkeys(system["environment"], BOOKING_SECRET))
    command = [sys.executable, source, *options, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, cwd=tmp_path, env=env) as process:
        try:
            client = httpx.Client(transport=httpx.HTTPTransport(retries=7))
            assert client.post(f"http://127.0.0.1:{port}/", json={}).status_code == 401
        finally:
            process.kill()


def test_redis_takes_its_options_and_keeps_every_write(services, start_redis):
    _, *options = services["redis"]["command"]
    config = start_redis(*options).client.config_get("*")
    assert (config["appendfsync"], config["maxmemory-policy"]) == ("always", "noeviction")
    assert options[options.index("--appendonly") + 1] == "yes"
    assert [(mount["type"], mount["target"]) for mount in services["redis"]["volumes"]] == [
        ("volume", "/data")
    ]
