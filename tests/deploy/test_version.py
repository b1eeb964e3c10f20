"""A node that has an image under a tag does not pull it again, so each version needs its own."""

import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "file", ["k8s/base/concierge.yaml", "k8s/gpu/kustomization.yaml", "docs/deployment.md"]
)
def test_each_image_is_tagged_with_the_package_s_version(file):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    tags = re.findall(r"(?:concierge:|newTag: )(\d+\.\d+\.\d+)", (ROOT / file).read_text("utf-8"))
    assert set(tags) == {version}
