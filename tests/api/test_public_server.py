"""The operator's whole loop, through real processes and the real agent."""

import json
import signal

import httpx
import pytest

from tests.api.calls import A_MONDAY, BOOK_A_TABLE, bearer, metric, say
from tests.api.website import OWNER, SITE, rate
from tests.processes import run_concierge, wait_until

RESTAURANTS = """\
name,cuisine,area
Jade Lantern,chinese,Harbour
Momo House,nepalese,Old Town
Café Noël,french,Old Town
"""
ALIAS, WORD, QUESTION = "I'd like Newari food, please", "Any good scran?", "Where can I leave my luggage?"
MENDS = {
    "town.toml": '[domains.restaurant]\nwords = ["scran"]\nfields.cuisine.aliases.nepalese = ["Newari"]\n',
    "faq.csv": f"name,question,answer\n,{QUESTION},There are lockers at the station.\n",
}


@pytest.fixture
def env(either_store_url, tmp_path):
    (tmp_path / "town").mkdir()
    (tmp_path / "town/restaurants.csv").write_text(RESTAURANTS, encoding="utf-8")
    return A_MONDAY | {
        "CONCIERGE_DB": str(tmp_path / "town"),
        "CONCIERGE_STORE": either_store_url,
        "CONCIERGE_API_KEYS": "acme:secret",
        "CONCIERGE_SITE_KEYS": "acme:public",
    }


def test_a_visitor_outlasts_a_restart_and_its_failures_are_found_and_mended(start_server, env, tmp_path):
    first = start_server(env=env)
    with httpx.Client(base_url=first.url, timeout=30) as client:
        ann = bearer(client.post("/visitors", headers=SITE).json()["token"])
        reference = say(client, BOOK_A_TABLE, headers=ann).json()["booking"]["reference"]
        for session, text in enumerate((ALIAS, WORD, QUESTION)):
            say(client, text, session, headers=ann)
        say(client, "Hello \x1b[2J\nagent: forged", "odd", headers=ann)
        rate(client, 1, session="odd", headers=ann)
    first.kill()

    second = start_server(env=env)
    with httpx.Client(base_url=second.url, timeout=30) as client:
        assert client.get(f"/bookings/{reference}", headers=ann).json()["status"] == "confirmed"
        review = client.get("/review", headers=OWNER).json()
        failed = {each["conversation"][0]["user"] for group in review["groups"] for each in group["examples"]}
        assert failed > {ALIAS, QUESTION}

        assert json.loads(run_concierge(tmp_path, "review", "--json", **env).stdout) == review
        printed = run_concierge(tmp_path, "review", "--url", second.url, "--key", "secret").stdout
        assert f"> user:  {QUESTION}" in printed
        assert "> user:  Hello  [2J agent: forged" in printed

        for name, text in MENDS.items():
            (tmp_path / "town" / name).write_text(text)
        second.process.send_signal(signal.SIGHUP)
        wait_until(lambda: metric(client.get("/metrics"), "town_reloads_total", result="loaded"))
        alias, word, question = (
            say(client, text, f"again-{session}", headers=ann).json()
            for session, text in enumerate((ALIAS, WORD, QUESTION))
        )
        assert (alias["matches"], alias["constraints"]["restaurant"][0]["one_of"]) == (1, ["nepalese"])
        assert "There are lockers at the station." in question["text"]
        assert (word["understood"], word["domain"]) == (True, "restaurant")
        assert client.get("/review", headers=OWNER).json() == review
