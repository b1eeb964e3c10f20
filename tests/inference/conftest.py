import pytest
import torch

from service.inference.bundle import layout_of
from service.inference.vocabulary import Vocabulary
from training.export import assemble, write_bundle

_SCALE = "scale (float[rows, 2] x) => (float[rows, 2] y, float[rows, 2] z) { y = Mul (x, w) z = Neg (x) }"


@pytest.fixture
def write_scaler(tmp_path):
    def write(factor=3.0, folder=tmp_path / "bundles" / "scaler"):
        return write_bundle(
            folder,
            architecture="scaler",
            graphs={"scale": assemble(_SCALE, {"w": torch.tensor(factor)})},
            vocabularies={"words": Vocabulary(["tea", "café"])},
            config={"factor": factor},
            seed=7,
            data_fingerprint="abc",
            scores={"loss": 0.5},
            layout=layout_of(["width", "height"]),
        )

    return write


@pytest.fixture
def bundle(write_scaler):
    return write_scaler()
