"""The call to the operator's booking system, signed as in Standard Webhooks."""

import asyncio
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx
import msgspec
import standardwebhooks

from service.booking.answers import NoAnswerError
from service.booking.record import Request
from service.version import VERSION

CALL_SECONDS = 3.0
MAX_ANSWER_BYTES = 64 * 1024

_MAX_CONNECTIONS = 256
_LONGEST_RETRY_AFTER_SECONDS = 60 * 60


def webhook_id(owner: str, request: Request) -> str:
    """The same on every replica and attempt. A request of format 2 has no nonce, and keeps its id."""
    identity = [owner, request.reference, request.revision, *filter(None, [request.nonce])]
    return f"msg_{hashlib.sha256(msgspec.json.encode(identity)).hexdigest()[:32]}"


class Webhook:
    def __init__(self, url: str, secrets: Sequence[str]) -> None:
        self._url = url
        self._signers = [standardwebhooks.Webhook(secret) for secret in secrets]
        self._client = httpx.AsyncClient(
            # With a transport of its own, the client takes no proxy from the environment.
            transport=httpx.AsyncHTTPTransport(limits=httpx.Limits(max_connections=_MAX_CONNECTIONS)),
            # No compression, which would hide an answer's true size.
            headers={"Accept-Encoding": "identity", "User-Agent": f"concierge/{VERSION}"},
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),
            follow_redirects=False,
            timeout=None,  # one limit covers the whole call
        )

    async def send(self, identifier: str, payload: object) -> tuple[int, bytes]:
        """The answer's status and body."""
        body, now = msgspec.json.encode(payload), datetime.now(UTC)
        headers = {
            "Content-Type": "application/json",
            "webhook-id": identifier,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": " ".join(
                each.sign(identifier, now, body.decode()) for each in self._signers
            ),
        }
        try:
            async with (
                asyncio.timeout(CALL_SECONDS),
                self._client.stream("POST", self._url, content=body, headers=headers) as response,
            ):
                if response.is_error and response.status_code != httpx.codes.CONFLICT:
                    raise NoAnswerError(f"status {response.status_code}", _retry_after(response))
                answer = bytearray()
                async for chunk in response.aiter_raw():
                    answer += chunk
                    if len(answer) > MAX_ANSWER_BYTES:
                        raise NoAnswerError(f"an answer of over {MAX_ANSWER_BYTES:,} bytes")
                return response.status_code, bytes(answer)
        except TimeoutError:
            raise NoAnswerError(f"no answer in {CALL_SECONDS:g} s") from None
        except httpx.HTTPError as error:  # its message may quote the address or the answer
            raise NoAnswerError(type(error).__name__) from None

    async def close(self) -> None:
        await self._client.aclose()


def _retry_after(response: httpx.Response) -> float:
    """In seconds. The header holds either those or a date."""
    header, seconds = response.headers.get("retry-after", ""), 0.0
    with suppress(ValueError, TypeError, OverflowError):
        is_date = not header.isdecimal()
        seconds = (
            (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds() if is_date else int(header)
        )
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER_SECONDS)
