"""The Makefile on a fresh machine, in a scratch folder, with stand-ins for Python, pip and the system."""

import os
import shutil
import subprocess

import pytest

# Like Debian's, it makes bin/python before it finds that python3-venv is missing.
PYTHON = """
case "$*" in
    *version_info*) [ -z "$OLD_PYTHON" ] ;;
    "-m venv --clear .venv")
        rm -rf .venv && mkdir -p .venv/bin && ln -s "$0" .venv/bin/python && touch .venv/pyvenv.cfg
        [ -z "$NO_VENV" ] && touch .venv/bin/pip ;;
    "-c import pip") [ -e .venv/bin/pip ] ;;
    *--no-index*) [ -n "$ON_DISK" ] && echo disk >> installed ;;
    *whl/cpu*) [ -z "$NO_INDEX" ] && echo cpu >> installed ;;
    "-m pip install"*) for last; do :; done; echo "$last" >> installed ;;
    *) exit 2 ;;
esac
"""
STAND_INS = {
    "python3": PYTHON,
    "uname": 'if [ "$1" = -s ]; then echo "${SYSTEM:-Linux}"; else echo "${MACHINE:-x86_64}"; fi',
    "sw_vers": 'echo "$MACOS"',
    "nvidia-smi": '[ -n "$GPU" ]',
}
EVERYTHING = ".[train,dev]"
MAC = {"SYSTEM": "Darwin", "MACHINE": "arm64", "MACOS": "14.5"}


@pytest.fixture
def make(tmp_path, pytestconfig):
    """`make(**variables)` runs `make install`, and gives what pip installed and the errors, if it failed."""
    for name in ("scripts", "requirements"):
        shutil.copytree(pytestconfig.rootpath / name, tmp_path / name)
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(pytestconfig.rootpath / name, tmp_path)
    for name, script in STAND_INS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    def make(**variables):
        (tmp_path / "installed").write_text("")
        env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", **variables}
        result = subprocess.run(["make", "install"], cwd=tmp_path, env=env, capture_output=True, text=True)
        return (tmp_path / "installed").read_text().split(), result.stderr if result.returncode else None

    return make


def test_it_recovers_once_the_venv_package_is_installed(make):
    assert "install python3-venv" in make(NO_VENV="1")[1]
    assert make() == (["cpu", EVERYTHING], None)
    assert make() == ([], None)


@pytest.mark.parametrize("lost", ["pip", "python"])
def test_a_broken_environment_is_made_again(make, tmp_path, lost):
    make()
    (tmp_path / ".venv/bin" / lost).unlink()
    for file in (*tmp_path.glob(".venv/.*"), *tmp_path.glob("**/*.t*"), tmp_path / ".venv/pyvenv.cfg"):
        os.utime(file, (1e9, 1e9))
    assert make() == (["cpu", EVERYTHING], None)


@pytest.mark.parametrize(
    ("machine", "torch"),
    [
        ({"ON_DISK": "1", "NO_INDEX": "1"}, ["disk"]),
        ({"NO_INDEX": "1"}, []),
        ({"GPU": "1"}, []),
        ({"GPU": "1", "TORCH": "cpu"}, ["cpu"]),
        ({"TORCH": "pypi"}, []),
        (MAC, []),
    ],
)
def test_the_light_torch_is_taken_where_it_will_do(make, machine, torch):
    assert make(**machine) == ([*torch, EVERYTHING], None)


@pytest.mark.parametrize(
    ("machine", "advice"),
    [
        ({"OLD_PYTHON": "1"}, "Python 3.11 or later"),
        ({"NO_INDEX": "1", "TORCH": "cpu"}, "TORCH=pypi"),
        ({"TORCH": "gpu"}, "auto, cpu or pypi"),
        (MAC | {"MACOS": "13.6"}, "make test-service"),
        (MAC | {"MACHINE": "x86_64"}, "make test-service"),
    ],
)
def test_what_cannot_install_stops_with_advice(make, machine, advice):
    installed, errors = make(**machine)
    assert installed == []
    assert advice in errors
