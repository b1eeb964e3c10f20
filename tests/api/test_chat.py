"""`concierge chat` in a pipe."""

import hashlib
import json
import shutil
import socket

import httpx

from service.database.sources import CAMBRIDGE_SHA256, SAMPLE, is_demonstration
from tests.api.calls import BOOK_A_TABLE, bearer, said
from tests.processes import run_concierge


def test_on_its_own_it_prints_only_replies_and_keeps_the_booking(tmp_path):
    result = run_concierge(tmp_path, "chat", "--json", text=f"hello\n\n{BOOK_A_TABLE}")
    turns = [json.loads(line) for line in result.stdout.splitlines()]
    assert (result.returncode, result.stderr) == (0, "")
    assert [turn["turn"] for turn in turns] == [1, 2]
    assert turns[1]["booking"]["reference"].encode() in (tmp_path / "concierge.db").read_bytes()


def test_against_a_server(start_server, tmp_path):
    url = start_server(env={"CONCIERGE_API_KEYS": "secret"}).url
    keyless = run_concierge(tmp_path, "chat", "--url", url, text="hello\n")
    assert (keyless.returncode, keyless.stdout) == (1, "")
    assert "CONCIERGE_API_KEY" in keyless.stderr

    lines = f"hello\n{'a' * 2001}\nthank you\n"
    result = run_concierge(
        tmp_path, "chat", "--url", url, "--session", "a1", text=lines, CONCIERGE_API_KEY="secret"
    )
    transcript = httpx.get(f"{url}/dialog/a1", headers=bearer("secret"))
    assert said(transcript) == ["hello", "thank you"]
    assert result.stdout.splitlines() == [turn["text"] for turn in transcript.json()["turns"]]
    assert (result.returncode, result.stderr) == (
        1,
        "error: The text is longer than 2000 characters.\n",
    )


def test_an_absent_server_is_one_line(tmp_path):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{not_listening.getsockname()[1]}"
        result = run_concierge(tmp_path, "chat", "--url", address, text="hello\n")
    assert result.returncode == 1
    assert result.stderr.startswith("error: Cannot reach http://127.0.0.1:")
    assert result.stderr.count("\n") == 1


def test_a_copy_of_the_sample_town_gives_the_notice(tmp_path):
    town = shutil.copytree(SAMPLE, tmp_path / "copy")
    result = run_concierge(tmp_path, "chat", "--db", str(town), text=f"{BOOK_A_TABLE}\nyes\n")
    assert "no venue hears" in result.stderr


def test_cambridge_is_known_by_its_files_and_not_by_their_names(tmp_path, monkeypatch):
    shutil.copy(SAMPLE / "taxi_db.json", tmp_path)
    for name in ("restaurant_db.json", "hotels.csv"):
        (tmp_path / name).write_bytes(b"[]")
    assert not is_demonstration(tmp_path)
    monkeypatch.setitem(CAMBRIDGE_SHA256, "restaurant", hashlib.sha256(b"[]").hexdigest())
    assert is_demonstration(tmp_path)
