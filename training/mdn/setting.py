"""What tells one benchmark run from another, besides its network and its seed, and what a run leaves."""

from typing import NamedTuple

import msgspec

from training.curves import Epoch
from training.mdn.benchmarks import BenchmarkName
from training.mdn.config import Fusion, MdnConfig

EPOCHS = {BenchmarkName.SMD: 28, BenchmarkName.MULTIWOZ: 16}  # chosen on dev


class Setting(NamedTuple):
    hops: int
    epochs: int
    scarce: str = ""  # the domain that keeps only a tenth of its training dialogues

    def name(self, benchmark: BenchmarkName, fusion: Fusion, seed: int) -> str:
        scarce = f"-scarce-{self.scarce}" if self.scarce else ""
        return f"{benchmark}-{fusion}-hops{self.hops}-epochs{self.epochs}{scarce}-seed{seed}"

    def options(self, benchmark: BenchmarkName) -> list[str]:
        """Those of `concierge-train reproduce-mdn` that give this setting."""
        return [
            *([] if self.hops == MdnConfig.hops else [f"--hops {self.hops}"]),
            *([] if self.epochs == EPOCHS[benchmark] else [f"--epochs {self.epochs}"]),
            *([f"--scarce {self.scarce}"] if self.scarce else []),
        ]


class Outcome(msgspec.Struct, frozen=True):
    data_fingerprint: str
    config: MdnConfig
    seed: int
    end_penalty: float
    dev: dict[str, float]
    test: dict[str, float]
    curves: list[Epoch]
    scarce: str = ""
    bf16: bool = False
    processor: str = ""

    @property
    def setting(self) -> Setting:
        return Setting(self.config.hops, self.curves[-1].epoch, self.scarce)
