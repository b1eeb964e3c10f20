"""Labelled messages about random towns. `README.md` explains the notation of the data files."""

from training.tracker.grammar.generator import generate
from training.tracker.grammar.notation import Split

__all__ = ["Split", "generate"]
