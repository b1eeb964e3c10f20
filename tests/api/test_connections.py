"""Slow, silent and oversized requests, over real sockets."""

import select
import socket
import time
from contextlib import ExitStack, suppress
from http.client import HTTPResponse

import httpx
import pytest

from service.api.connections import MAX_HEAD_BYTES, MAX_HEADERS, affordable_connections
from tests.api.calls import problem, say
from tests.processes import CONCIERGE

PROBE = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n"
POST = b"POST /dialog/a1/turn HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
HALF_A_BODY = POST + b'Content-Length: 900\r\n\r\n{"text": "'
LARGE_PAGE = b"GET /docs/swagger-ui-bundle.js HTTP/1.1\r\nHost: localhost\r\n\r\n"


@pytest.fixture(scope="module")
def impatient(start_shared_server):
    return start_shared_server(env={"CONCIERGE_REQUEST_TIMEOUT_SECONDS": "0.5"})


@pytest.fixture(scope="module")
def cramped(start_shared_server):
    """It has the usual limit of open files, and so much patience that only eviction can make room."""
    command = ["sh", "-c", 'ulimit -n 1024 && exec "$@"', "sh", *CONCIERGE]
    return start_shared_server(command=command, env={"CONCIERGE_REQUEST_TIMEOUT_SECONDS": "600"})


@pytest.fixture
def dial():
    with ExitStack() as stack:

        def dial(server, data=b""):
            url = httpx.URL(server.url)
            connection = stack.enter_context(socket.create_connection((url.host, url.port), timeout=10))
            with suppress(ConnectionError):
                connection.sendall(data)
            return connection

        yield dial


def answer(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return httpx.Response(response.status, headers=response.getheaders(), content=response.read())


def rest(connection):
    """All that arrives until the server closes the connection."""
    data = b""
    with suppress(ConnectionError):
        while chunk := connection.recv(1 << 16):
            data += chunk
    return data


@pytest.mark.parametrize(
    "sent", [b"", PROBE, HALF_A_BODY, PROBE + b"\r\n"], ids=["none", "head", "body", "idle"]
)
def test_more_stalled_connections_than_files_keep_nobody_out(cramped, dial, sent):
    assert affordable_connections(1200) == 1200
    stalled = [dial(cramped, sent) for _ in range(1100)]
    with httpx.Client(base_url=cramped.url) as client:
        assert client.get("/healthz").status_code == 200
        assert say(client, "hi").status_code == 200
    rest(stalled[0])
    assert "room for 896 connections" in cramped.log
    assert '"error",' not in cramped.log


def test_clients_that_never_read_their_answers_keep_nobody_out(start_server, dial):
    server = start_server(env={"CONCIERGE_MAX_CONNECTIONS": "2"})
    for _ in range(2):
        assert dial(server, LARGE_PAGE * 20).recv(12) == b"HTTP/1.1 200"
    time.sleep(1)  # for the buffers to fill
    assert httpx.get(f"{server.url}/healthz").status_code == 200
    assert '"error"' not in server.log


def test_a_silent_connection_is_closed(impatient, dial):
    assert rest(dial(impatient)) == b""


@pytest.mark.parametrize("start", [PROBE + b"X-Slow: ", HALF_A_BODY], ids=["head", "body"])
def test_a_trickle_of_bytes_gains_no_time_even_on_a_used_connection(impatient, dial, start):
    connection = dial(impatient, PROBE + b"\r\n")
    assert answer(connection).status_code == 200
    connection.sendall(start)
    for _ in range(50):
        if select.select([connection], [], [], 0.13)[0]:
            break
        connection.sendall(b"a")
    else:
        pytest.fail("the server kept waiting")
    assert problem(answer(connection)) == (408, "request-timeout")


def test_a_body_that_is_owed_after_the_answer_is_not_awaited_for_ever(impatient, dial):
    connection = dial(impatient, POST + b"Content-Length: 99999999\r\n\r\n")
    assert problem(answer(connection)) == (413, "body-too-large")
    assert rest(connection) == b""


def test_a_pause_between_requests_is_not_a_slow_request(impatient, dial):
    connection = dial(impatient, PROBE + b"\r\n")
    assert answer(connection).status_code == 200
    time.sleep(0.8)
    connection.sendall(PROBE + b"\r\n")
    assert answer(connection).status_code == 200


def head_of(size):
    return (PROBE + b"X-Pad: ").ljust(size - 4, b"a") + b"\r\n\r\n"


@pytest.mark.parametrize(
    "make_request",
    [
        lambda: head_of(MAX_HEAD_BYTES + 1),
        lambda: head_of(64 << 20),
        lambda: b"GET /" + b"a" * MAX_HEAD_BYTES,
        lambda: PROBE + b"A: b\r\n" * MAX_HEADERS + b"\r\n",
        lambda: POST + b"Transfer-Encoding: chunked\r\n\r\n0\r\nX-Trailer: " + b"a" * MAX_HEAD_BYTES,
    ],
    ids=["one over", "huge", "address", "count", "trailer"],
)
def test_an_oversized_head_is_refused(cramped, dial, make_request):
    assert problem(answer(dial(cramped, make_request()))) == (431, "head-too-large")


def test_each_request_of_a_connection_may_have_the_largest_head(cramped, dial):
    connection = dial(cramped)
    for _ in range(3):
        connection.sendall(head_of(MAX_HEAD_BYTES))
        assert answer(connection).status_code == 200


@pytest.mark.parametrize(("requests", "answers"), [(20, 20), (500, 0)])
def test_a_short_pipeline_is_answered_and_a_long_one_dropped(cramped, dial, requests, answers):
    sent = (PROBE + b"\r\n") * (requests - 1) + PROBE + b"Connection: close\r\n\r\n"
    assert rest(dial(cramped, sent)).count(b"200 OK") == answers
    assert httpx.get(f"{cramped.url}/healthz").status_code == 200
    assert '"error",' not in cramped.log
