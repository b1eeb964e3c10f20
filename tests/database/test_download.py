import hashlib
import json
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from service.database import load_town, sources
from service.download import GitBlob, Sha256, fetch
from service.errors import ConciergeError

CONTENT = b"hello world\n"
SHA256 = Sha256(hashlib.sha256(CONTENT).hexdigest())
BLOB = GitBlob("3b18e512dba79e4c8300dd08aeb37f8e728b8dad")  # echo hello world | git hash-object --stdin


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A local web server with one file, which notes the paths that it is asked for."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    root, asked = tmp_path / "site", []
    root.mkdir()
    (root / "file").write_bytes(CONTENT)

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

        def copyfile(self, source, outputfile):
            outputfile.write(source.read(5 if self.path.endswith("?cut") else -1))

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", root=root, asked=asked)
        server.shutdown()


@pytest.mark.parametrize("pin", [SHA256, BLOB])
def test_a_file_is_downloaded_once_and_again_if_damaged(site, tmp_path, pin):
    target = tmp_path / "cache" / "file"
    for _ in range(2):
        assert fetch(f"{site.url}/file", target, pin).read_bytes() == CONTENT
    assert len(site.asked) == 1
    target.write_bytes(b"damaged")
    assert fetch(f"{site.url}/file", target, pin).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("path", "pin", "problem"),
    [
        ("file", Sha256("0" * 64), "is not the pinned file"),
        ("file", GitBlob("0" * 40), "is not the pinned file"),
        ("missing", SHA256, "cannot download .*404"),
        ("file?cut", SHA256, "cannot download"),
    ],
)
def test_a_failed_download_leaves_nothing(site, tmp_path, path, pin, problem):
    with pytest.raises(ConciergeError, match=problem):
        fetch(f"{site.url}/{path}", tmp_path / "cache" / "file", pin)
    assert not list((tmp_path / "cache").iterdir())


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_shown_only_on_a_terminal(site, tmp_path, capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    fetch(f"{site.url}/file", tmp_path / "file", SHA256)
    assert ("100%" in capsys.readouterr().err) == terminal


def test_multiwoz_comes_from_the_cache_after_the_first_start(site, tmp_path, monkeypatch):
    table = json.dumps([{"name": "sedge fen hotel"}]).encode()
    (site.root / "db").mkdir()
    (site.root / "db" / "hotel_db.json").write_bytes(table)
    monkeypatch.setattr(sources, "MULTIWOZ_URL", site.url)
    monkeypatch.setattr(sources, "CAMBRIDGE_SHA256", {"hotel": hashlib.sha256(table).hexdigest()})
    monkeypatch.setattr(sources, "cache_folder", lambda: tmp_path / "cache")
    for _ in range(2):
        town = load_town("multiwoz")
        assert (town.name, town.values("hotel", "name")) == ("multiwoz", ("sedge fen hotel",))
    assert site.asked == ["/db/hotel_db.json"]
