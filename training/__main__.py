"""The entry point of `concierge-train`."""

import sys

from service.errors import ConciergeError

_TRAIN_EXTRA = {"matplotlib", "onnx", "onnxscript", "sacrebleu", "sacremoses", "torch"}


def main() -> None:
    try:
        from training.cli import app

        app(prog_name="concierge-train")
    except ModuleNotFoundError as error:
        if error.name not in _TRAIN_EXTRA:
            raise
        sys.exit(
            f"error: concierge-train needs {error.name}; "
            "run `make install`, or `pip install '.[train]'` in the checkout"
        )
    except ConciergeError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
