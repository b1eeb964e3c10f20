import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("code", "needless"),
    [
        ("import service.cli.app", {"numpy", "pydantic"}),
        ("import service.cli.bookings, service.cli.review", {"fastapi", "service.understanding"}),
        ("from service.inference.runtime import resolve_device as r; r('auto')", {"onnx"}),
    ],
)
def test_a_start_does_not_wait_for_modules_that_it_has_no_use_for(code, needless):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not needless & set(loaded.split())
