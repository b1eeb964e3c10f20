"""Where notifications and mail arrive in a test: a receiver for Apprise's `json://`, and an SMTP server."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.processes import free_port


class Receiver:
    def __init__(self):
        self.status, self.attempts = 200, 0
        self.messages = []  # those that it took, each with its `title`, `message`, `path` and `headers`
        self.may_answer = threading.Event()
        self.may_answer.set()

    @property
    def titles(self):
        return [each["title"] for each in self.messages]

    @contextmanager
    def serving(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body, status = self.rfile.read(int(self.headers["Content-Length"])), receiver.status
                receiver.attempts += 1
                receiver.may_answer.wait()
                if status == 200:
                    receiver.messages.append(
                        json.loads(body) | {"path": self.path, "headers": str(self.headers)}
                    )
                self.send_response(status)
                self.end_headers()

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            self.url = f"json://127.0.0.1:{server.server_port}"
            try:
                yield self
            finally:
                self.may_answer.set()
                server.shutdown()


class Mailbox:
    def __init__(self):
        self.answer, self.attempts = "250 OK", 0
        self.mails, self.recipients = [], []
        self.is_encrypted = False  # the last mail's connection

    @contextmanager
    def serving(self, **options):
        controller = Controller(
            self, hostname="127.0.0.1", port=free_port(), server_hostname="localhost", **options
        )
        controller.start()
        self.settings = {
            "smtp_url": f"smtp://127.0.0.1:{controller.port}",
            "mail_from": "Luigi's <desk@example.com>",
        }
        try:
            yield self
        finally:
            controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        self.attempts += 1
        if self.answer == "250 OK":
            envelope.rcpt_tos.append(address)
        return self.answer

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.recipients += envelope.rcpt_tos
        self.is_encrypted = bool(server.transport.get_extra_info("ssl_object"))
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"
