"""The machine that the benchmark runs on."""

import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

_RENICE_INTERVAL_S = 0.11  # the kernel allows a user one such change in a tenth of a second
_SPIN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(10_000))"


def describe_machine(device: str) -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text("utf-8")) if info.exists() else None
    processor = model[1] if model else platform.machine()
    if device == "cuda":
        names = subprocess.check_output(
            ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"], text=True
        )
        processor += f", with the models on {names.splitlines()[0]}"
    return f"{len(os.sched_getaffinity(0))} cores of {processor}, Python {platform.python_version()}"


@contextmanager
def cores_awake() -> Iterator[None]:
    """Gives each core a loop that runs only when nothing else would, so that no request has to wake it."""
    with ExitStack() as stack:
        for core in os.sched_getaffinity(0):
            command = [sys.executable, "-c", _SPIN]
            spinner = stack.enter_context(subprocess.Popen(command, start_new_session=True))
            stack.callback(spinner.kill)
            os.sched_setaffinity(spinner.pid, {core})
            os.sched_setscheduler(spinner.pid, os.SCHED_IDLE, os.sched_param(0))
            # Linux may share time between sessions first, and only then heed a process's priority.
            if (group := Path(f"/proc/{spinner.pid}/autogroup")).exists():
                time.sleep(_RENICE_INTERVAL_S)
                group.write_text("19", "ascii")
        yield
