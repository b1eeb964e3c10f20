"""Trains, exports and evaluates the models."""

import os

import service  # noqa: F401 - turns ONNX Runtime's telemetry off

# huggingface_hub reads this once, as it is imported. It covers transformers, tokenizers and hf_xet too.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
