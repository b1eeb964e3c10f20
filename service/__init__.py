"""The runtime. It never imports torch or `training`."""

import os

# ONNX Runtime reads this once, as it is imported. Without it, it stores a device id and reports to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
