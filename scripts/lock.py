"""Pins the images' dependencies to what pip resolves. Run it on x86-64 Linux, with the image's Python."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
PIP = (sys.executable, "-m", "pip")


def main() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    common = [name for name in project["dependencies"] if not name.startswith("onnxruntime")]
    # The image's commands are checked on Debian's Python 3.11.2. There redis needs async-timeout,
    # and the later soupsieves do not install.
    common += ["async-timeout", "soupsieve<3"]
    # The plain wheel is a fraction of the GPU wheel's size, and it exists for Arm too.
    lock("cpu", [*common, "onnxruntime"])
    lock("cuda", [*common, *project["optional-dependencies"]["cuda"]])


def lock(target: str, requirements: list[str]) -> None:
    resolve = [*PIP, "install", "--dry-run", "--ignore-installed", "--only-binary=:all:", "--report=-", "-q"]
    limits = ["--constraint", str(ROOT / "requirements" / "constraints.txt")]
    report = json.loads(subprocess.check_output([*resolve, *limits, *requirements]))
    pins = sorted("{name}=={version}".format(**item["metadata"]).lower() for item in report["install"])
    lines = [f"# Everything in the {target} image. Written by `make lock`.", *pins]
    (ROOT / "requirements" / f"{target}.txt").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
