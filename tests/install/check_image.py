"""The CPU image, built and run by buildah in a chroot. Only `make check-image` collects this."""

import json
import re
import secrets
import shutil
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import pytest
import yaml

from tests.deploy.containers import compose_variables, pod_variables
from tests.deploy.tools import ROOT, CommandError, daemon, run
from tests.processes import free_port

BASE_PACKAGES = "python3-venv,python-is-python3,ca-certificates"
# With these, pip finds its packages in the build as it does on this machine.
PIP_FILES = ("etc/pip.conf", "etc/ssl/certs/ca-certificates.crt")
ORDER = {"text": "book a table at Forno Rosso for 2 on Friday at 19:00"}


class Image:
    """It has a storage of its own, so that the stand-in for its base is never taken for the real one."""

    def __init__(self, folder: Path) -> None:
        self._buildah = (
            "buildah",
            f"--root={folder}/images",
            f"--runroot={folder}/run",
            "--storage-driver=vfs",
        )
        self._make_base(folder / "base")
        self.buildah("build", "--isolation=chroot", "--format=docker", "--pull-never", "--tag=concierge", ".")
        self.config = json.loads(self.buildah("inspect", "--type=image", "concierge"))["Docker"]["config"]
        self._container = self.buildah("from", "--pull-never", "concierge")
        self.root = Path(self.buildah("mount", self._container))

    def buildah(self, *arguments) -> str:
        return run(*self._buildah, *arguments).strip()

    def command(self, *arguments: str, **env: str) -> list[str]:
        options = ["--isolation=chroot", "--cap-drop=ALL", *(f"--env={name}={env[name]}" for name in env)]
        start = arguments or [*self.config["Entrypoint"], *self.config["Cmd"]]
        return [*self._buildah, "run", *options, self._container, "--", *start]

    def _make_base(self, folder: Path) -> None:
        dockerfile = (ROOT / "Dockerfile").read_text()
        tag, version, release = re.search(r"^FROM (python:([\d.]+)-slim-(\w+))", dockerfile, re.M).groups()
        run("debootstrap", "--variant=minbase", f"--include={BASE_PACKAGES}", release, folder)
        assert (folder / f"usr/bin/python{version}").exists(), f"Debian {release} has another Python"
        shutil.rmtree(folder / "var/cache/apt")
        for name in filter(lambda name: Path("/", name).exists(), PIP_FILES):
            shutil.copy(Path("/", name), folder / name)
        container = self.buildah("from", "scratch")
        self.buildah("add", container, folder, "/")
        self.buildah("config", "--env=PATH=/usr/local/bin:/usr/bin:/bin", container)
        self.buildah("commit", "--rm", container, tag)


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    try:
        yield Image(folder)
    finally:
        run("rm", "-rf", "--one-file-system", folder)


@pytest.fixture
def serving(image, tmp_path):
    @contextmanager
    def serving(env, redis):
        """It shares this machine's network, so its addresses are changed, and it downloads no town."""
        port, store = free_port(), env["CONCIERGE_STORE"].replace("redis:6379", f"127.0.0.1:{redis.port}")
        env = env | {"CONCIERGE_HOST": "127.0.0.1", "CONCIERGE_PORT": str(port)}
        env |= {"CONCIERGE_STORE": store, "CONCIERGE_DB": "sample"}
        url = f"http://127.0.0.1:{port}"
        health = image.command(*image.config["Healthcheck"]["Test"][1:], **env)
        with (
            daemon(*image.command(**env), log=tmp_path / "log", ready=f"{url}/readyz") as process,
            httpx.Client(base_url=url, timeout=60) as client,
        ):
            run(*health)
            yield client
            # Buildah passes no signal on.
            (server,) = (
                e for e in psutil.Process(process.pid).children(recursive=True) if e.name() == "concierge"
            )
            server.terminate()
            assert process.wait(60) == 0
        with pytest.raises(CommandError, match="ConnectError"):
            run(*health)

    return serving


def book(client):
    turn = client.post("/dialog/a/turn", json=ORDER).json()
    return (client.post("/dialog/a/turn", json={"text": "yes"}).json() if turn["pending"] else turn)[
        "booking"
    ]


def test_it_runs_as_its_own_user_who_can_write_only_its_state(image):
    assert run(*image.command("id", "-u")).strip() == "10001"
    assert run(*image.command("find", "/app", "-writable", "-prune")).split() == ["/app/state"]
    assert {path.name for path in (image.root / "app").iterdir()} == {"state", "venv"}


def test_it_refuses_to_serve_the_world_without_keys(image):
    with pytest.raises(CommandError, match="without API keys"):
        run(*image.command())


def test_under_compose_a_booking_outlasts_its_replica(serving, start_redis):
    env, redis = compose_variables("concierge"), start_redis()
    with serving(env, redis) as client:
        reference = book(client)["reference"]
        assert client.get("/", headers={"Host": "concierge"}).status_code == 200
        assert client.get("/", headers={"Host": "stranger.example"}).status_code == 403
    with serving(env, redis) as client:
        assert client.get(f"/bookings/{reference}").json()["status"] == "confirmed"


def test_under_kubernetes_it_needs_its_key_and_answers_its_probes(serving, start_redis):
    base, key, password = ROOT / "k8s/base", secrets.token_hex(), secrets.token_hex()
    deployment = next(yaml.safe_load_all((base / "concierge.yaml").read_text()))
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    (settings,) = yaml.safe_load((base / "kustomization.yaml").read_text())["configMapGenerator"]
    env = dict(line.split("=", 1) for line in settings["literals"])
    env |= pod_variables(container, {"api-keys": f"shop:{key}", "redis-password": password})
    with serving(env, start_redis("--requirepass", password)) as client:
        for probe in "startupProbe", "livenessProbe", "readinessProbe":
            assert client.get(container[probe]["httpGet"]["path"]).status_code == 200
        assert client.post("/dialog/a/turn", json=ORDER).status_code == 401
        client.headers["Authorization"] = f"Bearer {key}"
        assert book(client)["status"] == "confirmed"
