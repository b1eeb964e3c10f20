"""A TCP proxy in front of a test's Redis, which loses or delays one chosen command or its reply."""

import select
import socket
import threading
import time
from contextlib import suppress
from enum import Enum, auto

COMMIT = b"turn:"  # only a commit names a turn's field
LOAD = b"receipt:"  # a commit has this too, but the load comes first


class Fault(Enum):
    CUT_REPLY = auto()  # the command runs, and the connection closes
    HOLD_REPLY = auto()  # the command runs, and its reply waits for `release`
    HOLD_COMMANDS = auto()  # it and all that follow wait for `release`, as in a Redis that hangs


class FaultyProxy:
    def __init__(self, redis_port: int, round_trip_seconds: float = 0) -> None:
        self._round_trip_seconds = round_trip_seconds
        self._redis_port = redis_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self._listener.getsockname()[1]}"
        self.struck = threading.Event()
        self._released = threading.Event()
        self._fault = self._marker = None
        threading.Thread(target=self._accept, daemon=True).start()

    def inject(self, fault: Fault, marker: bytes) -> None:
        """Strike the next command that holds the marker."""
        self.struck.clear()
        self._released.clear()
        self._fault, self._marker = fault, marker

    def release(self) -> None:
        self._released.set()

    def close(self) -> None:
        self.release()
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=(client,), daemon=True).start()

    def _relay(self, client: socket.socket) -> None:
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self._redis_port)) as redis:
            reply_fault = None
            while True:
                for source in select.select([client, redis], [], [])[0]:
                    if not (data := source.recv(1 << 20)):
                        return
                    if source is client:
                        reply_fault = self._strike(data)
                        time.sleep(self._round_trip_seconds)
                        redis.sendall(data)
                    elif reply_fault is Fault.CUT_REPLY:
                        return
                    else:
                        if reply_fault is Fault.HOLD_REPLY:
                            self._released.wait()
                        client.sendall(data)

    def _strike(self, command: bytes) -> Fault | None:
        is_hit = self._marker is not None and self._marker in command
        if is_hit:
            self._marker = None
            self.struck.set()
        if self._fault is Fault.HOLD_COMMANDS and self.struck.is_set():
            self._released.wait()
        return self._fault if is_hit else None
