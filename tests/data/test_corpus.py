import json
import shutil
import subprocess
import sys
import threading
from functools import partial
from hashlib import sha1, sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from service.database import sources
from service.download import GitBlob
from service.errors import ConciergeError
from tests.tiny_corpus import tiny_database, write_tiny_corpus
from training.data import commands, outside
from training.data.corpus import load_corpus
from training.data.dialogue import Act
from training.data.domains import turn_domain
from training.data.spelling import Speller


@pytest.fixture
def folder(tmp_path):
    return write_tiny_corpus(tmp_path / "unpacked", train=7, dev=5, test=3)


def zipped(folder, archive):
    archive.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.make_archive(str(archive).removesuffix(".zip"), "zip", folder.parent))


def edit(folder, change):
    data = json.loads((folder / "data.json").read_text())
    change(data)
    (folder / "data.json").write_text(json.dumps(data))


def test_a_zip_its_folder_and_a_folder_of_such_load_alike(folder, tmp_path):
    archive = zipped(folder, tmp_path / "corpora" / "any-name.zip")
    (archive.parent / "a-note.zip").write_text("not a zip")
    expected = load_corpus(folder)
    assert [len(expected.split(name)) for name in ("train", "dev", "test")] == [7, 5, 3]
    for path in (folder.parent, archive, archive.parent):
        corpus = load_corpus(path)
        assert (corpus.fingerprint, corpus.train, corpus.test) == (
            expected.fingerprint,
            expected.train,
            expected.test,
        )


def test_labels_take_the_schemas_names(folder):
    dialogue = load_corpus(folder).train[3]
    assert dialogue.id == "trn0003"
    assert dialogue.goal["train"].info.keys() == {"departure", "destination", "day", "leaveat"}
    assert [act.slot for turn in dialogue.turns[:2] for act in turn.system_acts] == [
        "trainid",
        "arriveby",
        "duration",
    ]
    assert "arriveby" not in dialogue.turns[0].state["train"]  # "not mentioned"
    assert [list(turn.booked) for turn in dialogue.turns] == [[], [], ["train"], ["train"]]


def test_every_domain_is_told_apart(folder):
    domains = [[turn.domain for turn in dialogue.turns] for dialogue in load_corpus(folder).train]
    assert [turns[0] for turns in domains] == [
        "restaurant",
        "hotel",
        "attraction",
        "train",
        "taxi",
        "hospital",
        "police",
    ]
    assert domains[0] == ["restaurant"] * 3 + ["general"]


def test_a_turn_without_acts_follows_the_state_and_then_the_last_domain():
    assert turn_domain("North.", "Try this.", (), ["hotel"], "train", ()) == "hotel"
    assert turn_domain("Yes.", "It is cb12ab.", (), [], "train", ()) == "train"
    assert (
        turn_domain("Ok.", "Anything else?", [Act("general", "reqmore", "", "")], [], "train", ())
        == "general"
    )


@pytest.mark.parametrize(
    ("domain", "slot", "raw", "value"),
    [
        ("hotel", "area", "do n't care", "dontcare"),
        ("hotel", "area", "not mentioned", ""),
        ("hotel", "area", " Center ", "centre"),
        ("hotel", "stay", "3|1", "3"),
        ("hotel", "parking", "free", "yes"),
        ("hotel", "type", "guest house", "guesthouse"),
        ("hotel", "name", "Old Dovecote", "the old dovecote"),
        ("hotel", "name", "skylark", "skylark motor inn"),
        ("taxi", "destination", "milestone in", "milestone inn"),
        ("train", "leaveat", "5:45pm", "17:45"),
        ("train", "leaveat", "12:15 am", "00:15"),
        ("train", "arriveby", "845", "08:45"),
        ("restaurant", "food", "north indian", "north indian"),
    ],
)
def test_values_are_spelt_as_in_the_database(domain, slot, raw, value):
    assert Speller(tiny_database()).value(domain, slot, raw) == value


def test_a_missing_or_damaged_corpus_is_named(folder, tmp_path):
    with pytest.raises(ConciergeError, match="no such file"):
        load_corpus(tmp_path / "nowhere")
    with pytest.raises(ConciergeError, match="no MultiWOZ corpus"):
        load_corpus(folder / "hotel_db.json")
    edit(folder, lambda data: data["DEV0001.json"].pop("log"))
    with pytest.raises(ConciergeError, match=r"DEV0001\.json.*log"):
        load_corpus(folder).split("dev")
    (folder / "data.json").write_text("{")
    with pytest.raises(ConciergeError, match="cannot read the corpus"):
        load_corpus(folder)


@pytest.fixture
def upstream(folder, tmp_path, monkeypatch):
    """A local copy of the upstream repository, whose archive holds a table that does not parse."""
    site = tmp_path / "site"
    shutil.copytree(folder, site / "db")
    (folder / "taxi_db.json").write_text("['black',")
    content = zipped(folder, site / "data" / commands.ARCHIVE).read_bytes()
    blob = sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
    digests = {
        d: sha256((site / "db" / f"{d}_db.json").read_bytes()).hexdigest() for d in sources.CAMBRIDGE_SHA256
    }
    (site / "owner/repository/commit").mkdir(parents=True)
    (site / "owner/repository/commit/original.json").write_bytes(b"[1]")
    pinned = outside.Source(
        "set/file.json", "owner/repository", "commit", "original.json", sha256(b"[1]").hexdigest()
    )
    monkeypatch.setattr(outside, "sources", lambda: [pinned])
    monkeypatch.delenv("CONCIERGE_OUTSIDE", raising=False)
    monkeypatch.setattr(commands, "ARCHIVE_BLOB", GitBlob(blob))
    monkeypatch.setattr(sources, "CAMBRIDGE_SHA256", digests)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        monkeypatch.setattr(sources, "MULTIWOZ_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(outside, "RAW_URL", sources.MULTIWOZ_URL)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield site
        server.shutdown()


def test_a_download_can_be_loaded(upstream, tmp_path):
    commands.download(tmp_path / "data")
    for path in (tmp_path / "data", tmp_path / "data" / commands.ARCHIVE):
        corpus = load_corpus(path)
        assert len(corpus.dev) == 5
        assert "taxi" in corpus.database.domains
        assert "taxi" in corpus.town.schema
        assert outside.load_outside(data=path).read("set/file.json", list[int]) == [1]


def test_the_other_corpora_load_from_a_zip_and_what_is_missing_is_named(tmp_path):
    (tmp_path / "files/set").mkdir(parents=True)
    (tmp_path / "files/set/file.json").write_text("[1]", "utf-8-sig")
    archive = Path(shutil.make_archive(str(tmp_path / "outside/corpora"), "zip", tmp_path / "files"))
    for path in (archive, archive.parent, tmp_path / "files"):
        corpora = outside.load_outside(path)
        assert (corpora.names("set"), corpora.read("set/file.json", list[int])) == (["set/file.json"], [1])
        with pytest.raises(ConciergeError, match=r"set/other\.json"):
            corpora.read("set/other.json", list[int])
    with pytest.raises(ConciergeError, match="concierge-train download"):
        outside.load_outside(tmp_path / "nowhere")


def test_a_trains_times_are_bounds():
    route = {"departure": "ely", "day": "friday", "people": "2", "destination": "dontcare"}
    found = tiny_database().find("train", route | {"leaveat": "09:35", "arriveby": "15:50"})
    assert [row.facts["leaveat"] for row in found] == ["09:35", "12:35"]
    assert not tiny_database().find("train", route | {"leaveat": "after lunch"})


def test_an_altered_download_is_refused(upstream, tmp_path):
    (upstream / "data" / commands.ARCHIVE).write_bytes(b"something else")
    with pytest.raises(ConciergeError, match="not the pinned file"):
        commands.download(tmp_path / "data")
    assert not list((tmp_path / "data").iterdir())


def test_without_the_train_extra_the_command_says_what_to_install():
    without_extra = "import sys; sys.modules.update(torch=None, sacrebleu=None)"
    script = f"{without_extra}; from training.__main__ import main; main()"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert ".[train]" in result.stderr
