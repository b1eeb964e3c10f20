"""The loads, by the real wrk, on a server that notes what it is sent and on Concierge."""

import json
import os
import shutil
import threading
import time
from collections import defaultdict
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from benchmarks.bench import Bench
from benchmarks.city import write_city
from benchmarks.load import late_to_early, replay
from benchmarks.server import Server
from benchmarks.systems import concierge, serve_concierge
from service.database import town_folder
from service.errors import ConciergeError
from service.inference.bundle import SHIPPED_BUNDLES
from tests.processes import wait_until

DIALOGUES = [['100% "crème" {session} {text}', "a cheap restaurant", "thanks"], ["hello", "bye"]]


@pytest.fixture
def _wrk():
    if not shutil.which("wrk"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("wrk is not installed")


class Listener(BaseHTTPRequestHandler):
    """Grows slow late in a long session."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        heard = self.server.sessions[self.path]
        heard.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
        time.sleep(0.03 * (len(heard) > 480))
        self.send_response_only(200 if self.path.startswith("/dialog/") else 404)
        self.send_header("Content-Length", "0")
        self.end_headers()


@pytest.fixture
def listener():
    with ThreadingHTTPServer(("127.0.0.1", 0), Listener) as server:
        server.sessions = defaultdict(list)
        server.system = concierge(Server(psutil.Process(), server.server_port, 0.0), "hred", DIALOGUES)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.usefixtures("_wrk")
def test_each_session_gets_one_dialogue_as_it_was_written(listener):
    load = replay(listener.system, clients=2, seconds=1)
    sessions = list(listener.sessions.values())
    assert 0 <= sum(map(len, sessions)) - load.turns <= 2
    assert all(dialogue in sessions for dialogue in DIALOGUES)
    assert all(any(heard == each[: len(heard)] for each in DIALOGUES) for heard in sessions)


@pytest.mark.usefixtures("_wrk")
def test_a_failed_turn_fails_the_load(listener):
    with pytest.raises(ConciergeError, match="turns failed"):
        replay(replace(listener.system, path="/elsewhere/{session}"), clients=1, seconds=1)


def test_a_server_that_slows_with_a_sessions_length_is_found_out(listener):
    assert late_to_early(listener.system, pairs=1) > 2
    young, old = sorted(listener.sessions.values(), key=len)
    assert (len(young), len(old)) == (35, 515)
    assert young == old[-35:]


@pytest.mark.usefixtures("_wrk")
def test_concierge_is_measured_in_a_made_up_city(redis_server, tmp_path):
    write_city(tmp_path / "city", town_folder("sample"), rows=100)
    with serve_concierge(redis_server.url, tmp_path, tmp_path / "city", SHIPPED_BUNDLES, "cpu") as server:
        stages = Bench(redis_server, seconds=1, rounds=1).stages_ms(concierge(server, "hred", DIALOGUES))
        wait_until(lambda: server.process.status() == psutil.STATUS_STOPPED)
        assert server.peak_memory_mb() > 100
    assert stages.keys() == {"load", "understand", "look_up", "generate", "fill", "commit", "the rest"}
    assert min(stages.values()) > 0
