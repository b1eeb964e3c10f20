"""Speed and memory, measured beside the alternatives. See docs/performance.md."""

import service  # noqa: F401 - turns ONNX Runtime's telemetry off
