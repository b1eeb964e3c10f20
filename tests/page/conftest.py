import os
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 30_000


# Not for the whole session: while Playwright is open, its event loop keeps asyncio tests from running.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium,
            args=["--disable-gpu", "--disable-quic"],
            ignore_default_args=["--disable-back-forward-cache"],  # as people's browsers have it
        )


@pytest.fixture
def visit(browser):
    """`visit(url, **context_options)` gives a page in a browser profile of its own.

    A script error, a refusal by a CSP or a request to another machine fails the test.
    """
    faults, contexts = [], []

    def note(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    def check(request):
        if urlsplit(request.url.removeprefix("blob:")).hostname not in ("127.0.0.1", "localhost"):
            faults.append(request.url)

    def open_page(url, *, text_px=None, **options):
        context = browser.new_context(reduced_motion="reduce", **options)
        contexts.append(context)
        context.on("console", note)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", check)
        page = context.new_page()
        if text_px:
            context.new_cdp_session(page).send("Page.setFontSizes", {"fontSizes": {"standard": text_px}})
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module")
def start_scripted(start_shared_server):
    """Like `start_shared_server`, for a server that knows only the phrases of `scripted_server`."""

    def start(*arguments, **variables):
        env = {"PYTHONPATH": str(Path(__file__).parents[2]), **variables}
        command = (sys.executable, "-m", "tests.page.scripted_server")
        return start_shared_server(*arguments, env=env, command=command)

    return start


@pytest.fixture(scope="module")
def publish():
    """`publish(html, headers)` puts a page on a site of another origin, and gives its address."""
    pages = {}

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            html, headers = pages.get(self.path, ("", {}))
            self.send_response(200)
            for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(html.encode())

        def log_message(self, *_):
            pass

    def add(html, headers=None):
        path = f"/{len(pages)}"
        pages[path] = html, headers or {}
        return f"http://localhost:{site.server_port}{path}"

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield add
        site.shutdown()
