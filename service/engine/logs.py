"""One JSON object a line on standard error, or plain words where that is a terminal.

Nothing that a user typed is logged: no message, path, query string or exception message.
"""

import logging
import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime

import msgspec

_IS_TERMINAL = sys.stderr.isatty()


def log(level: str, message: str, **fields: object) -> None:
    """Bypasses `logging`, whose records cost ten times as much, since every request writes a line."""
    entry = {"time": datetime.now(UTC), "level": level, "message": message, **fields}
    with suppress(OSError):  # a closed pipe or a full disk must not fail a turn
        sys.stderr.write(f"{_as_words(entry) if _IS_TERMINAL else msgspec.json.encode(entry).decode()}\n")


def describe(error: BaseException) -> dict[str, object]:
    """The type and origin of an exception. Its message is left out, since it may quote the user."""
    frames = traceback.extract_tb(error.__traceback__)
    return {
        "error": type(error).__name__,
        "traceback": [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames],
    }


def capture_library_logs() -> None:
    logging.basicConfig(level=logging.WARNING, handlers=[_Forwarder()], force=True)
    logging.captureWarnings(True)


class _Forwarder(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        log(
            record.levelname.lower(),
            record.getMessage(),
            logger=record.name,
            **describe(error) if error else {},
        )


def _as_words(entry: dict[str, object]) -> str:
    words = f"{datetime.now():%H:%M:%S} {entry['message']}"
    if entry["level"] == "info":
        return words
    return " ".join([words, *(f"{name}={value}" for name, value in list(entry.items())[3:])])
