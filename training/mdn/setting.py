"""What tells one benchmark run from another, besides its network and its seed, and what a run leaves."""

from enum import StrEnum, auto
from typing import NamedTuple

import msgspec

from training.curves import Epoch
from training.mdn.benchmarks import BenchmarkName
from training.mdn.config import Fusion, MdnConfig

EPOCHS = {BenchmarkName.SMD: 14, BenchmarkName.MULTIWOZ: 10}


class Aid(StrEnum):
    """What the subset always has, and SMD may."""

    BRIEF = auto()
    TAGS = auto()


class Setting(NamedTuple):
    hops: int
    epochs: int
    aids: tuple[Aid, ...] = ()
    scarce: str = ""  # the domain that keeps only a tenth of its training dialogues

    def name(self, benchmark: BenchmarkName, fusion: Fusion, seed: int) -> str:
        epochs = [] if self.epochs == EPOCHS[benchmark] else [f"epochs{self.epochs}"]
        scarce = [f"scarce-{self.scarce}"] if self.scarce else []
        return "-".join((benchmark, fusion, f"hops{self.hops}", *self.aids, *epochs, *scarce, f"seed{seed}"))

    def options(self, benchmark: BenchmarkName) -> list[str]:
        """Those of `concierge-train reproduce-mdn` that give this setting."""
        return [
            *([] if self.hops == MdnConfig.hops else [f"--hops {self.hops}"]),
            *(f"--aid {aid}" for aid in self.aids),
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
    aids: tuple[Aid, ...] = ()
    scarce: str = ""
    bf16: bool = False
    processor: str = ""

    @property
    def setting(self) -> Setting:
        return Setting(self.config.hops, self.curves[-1].epoch, self.aids, self.scarce)
