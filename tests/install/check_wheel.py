"""The package as a user installs it: outside the checkout and without torch. Run by `make check-wheel`."""

import subprocess
import sys

import httpx
import pytest

from tests.api.calls import BOOK_A_TABLE, say
from tests.processes import Server, environment


def run(folder, *command, check=True, text="", **variables):
    env = environment(folder, **variables)
    result = subprocess.run(command, cwd=folder, env=env, input=text, capture_output=True, text=True)
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(folder, sys.executable, "-m", "venv", folder)
    return folder


@pytest.fixture(scope="module")
def wheel(pytestconfig, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    run(folder, sys.executable, "-m", "pip", "wheel", "--no-deps", pytestconfig.rootpath)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module", params=["wheel", "git"])
def programs(request, venv, wheel, pytestconfig):
    """The folder of installed commands. The wheel is built from the working tree; the git URL gives HEAD."""
    pip, checkout = venv / "bin" / "pip", pytestconfig.rootpath
    run(venv, pip, "install", wheel if request.param == "wheel" else f"git+{checkout.as_uri()}")
    yield venv / "bin"
    run(venv, pip, "uninstall", "--yes", "multiwoz-concierge")


def test_it_is_the_installed_copy_that_runs_and_torch_is_absent(programs, tmp_path):
    python = programs / "python"
    assert (
        str(programs.parent) in run(tmp_path, python, "-c", "import service; print(service.__file__)").stdout
    )
    assert "No module named 'torch'" in run(tmp_path, python, "-c", "import torch", check=False).stderr


def test_the_server_holds_a_conversation_and_serves_its_pages(programs, tmp_path, request):
    server = Server(tmp_path, command=[programs / "concierge"])
    request.addfinalizer(server.kill)
    with httpx.Client(base_url=server.url) as client:
        reference = say(client, BOOK_A_TABLE).json()["booking"]["reference"]
        answer = say(client, "What is their phone number?").json()
        assert answer["entities"][0]["phone"] in answer["text"]
        for address in (f"/bookings/{reference}", "/", "/page/chat.js", "/docs", "/docs/swagger-ui.css"):
            assert client.get(address).status_code == 200, address


def test_the_terminal_chat_answers(programs, tmp_path):
    assert "Jade Lantern" in run(tmp_path, programs / "concierge", "chat", text=BOOK_A_TABLE).stdout


def test_under_pipx_a_users_own_service_module_does_no_harm(wheel, tmp_path):
    folders = {f"PIPX_{name}": str(tmp_path / name.lower()) for name in ("HOME", "BIN_DIR", "MAN_DIR")}
    run(tmp_path, sys.executable, "-m", "pipx", "install", "--pip-args=--no-compile", wheel, **folders)
    (tmp_path / "service.py").write_text("raise SystemExit('the wrong service')")
    concierge = tmp_path / "bin_dir" / "concierge"
    chat = run(tmp_path, concierge, "chat", text=BOOK_A_TABLE, PYTHONPATH=str(tmp_path))
    assert "Jade Lantern" in chat.stdout


def test_the_trainer_says_what_to_install(programs, tmp_path):
    result = run(tmp_path, programs / "concierge-train", "mtss", check=False)
    assert result.returncode == 1
    assert "[train]" in result.stderr
    assert result.stderr.count("\n") == 1
