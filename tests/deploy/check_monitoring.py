import json
import math
import re
import uuid

import httpx
import pytest
import yaml

from tests.deploy.tools import ROOT, daemon, run
from tests.processes import free_port, wait_until

MONITORING = ROOT / "monitoring"
DASHBOARD = json.loads((MONITORING / "grafana/dashboard.json").read_text())
QUERIES = {
    f"{panel['title']} {target['refId']}": target["expr"].replace("$__rate_interval", "5m")
    for panel in DASHBOARD["panels"]
    for target in panel["targets"]
}


@pytest.fixture(scope="module")
def query(start_shared_server, tmp_path_factory):
    """Asks a Prometheus, configured as shipped, that has scraped the service under some traffic."""
    folder, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"
    service = start_shared_server().url

    config = yaml.safe_load((MONITORING / "prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(MONITORING / name) for name in config["rule_files"]]
    (job,) = config["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": [service.removeprefix("http://")]}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))

    def query(expression):
        answer = httpx.get(f"http://{address}/api/v1/query", params={"query": expression}).raise_for_status()
        return [float(series["value"][1]) for series in answer.json()["data"]["result"]]

    def traffic_is_seen():
        turn = {"text": "I need a cheap italian restaurant in the centre"}
        httpx.post(f"{service}/dialog/{uuid.uuid4()}/turn", json=turn).raise_for_status()
        return any(query("changes(concierge_turns_total[5m]) >= 2"))

    command = ["prometheus", "--config.file=prometheus.yml", f"--web.listen-address={address}"]
    command += ["--storage.tsdb.path=data"]
    with daemon(*command, cwd=folder, log=folder / "prometheus.log", ready=f"http://{address}/-/ready"):
        httpx.get(f"{service}/readyz").raise_for_status()
        wait_until(traffic_is_seen)
        yield query


def test_the_configuration_and_the_alert_rules():
    assert "8 rules found" in run("promtool", "check", "config", MONITORING / "prometheus.yml")
    assert "SUCCESS" in run("promtool", "test", "rules", MONITORING / "alerts.test.yml")


@pytest.mark.parametrize("panel", QUERIES)
def test_every_dashboard_query_returns_data(query, panel):
    assert any(map(math.isfinite, query(QUERIES[panel])))


def test_the_alerts_select_series_that_the_service_has(query):
    rules = (MONITORING / "alerts.yml").read_text()
    # A healthy service has no 5xx series to select.
    selectors = set(re.findall(r"(?:concierge_\w+|\bup)(?:\{.*?\})?", re.sub(r', status=~?"5.."', "", rules)))
    assert len(selectors) > 5
    assert [selector for selector in selectors if not query(selector)] == []
