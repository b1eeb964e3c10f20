"""The call to the operator's booking system, signed as in Standard Webhooks."""

import asyncio
import hashlib
from datetime import UTC, datetime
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


def webhook_id(owner: str, request: Request) -> str:
    """The same on every replica and attempt. No two requests start from one revision of a booking."""
    identity = msgspec.json.encode([owner, request.reference, request.revision])
    return f"msg_{hashlib.sha256(identity).hexdigest()[:32]}"


class Webhook:
    def __init__(self, url: str, secret: str) -> None:
        self._url = url
        self._signer = standardwebhooks.Webhook(secret)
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
            "webhook-signature": self._signer.sign(identifier, now, body.decode()),
        }
        try:
            async with (
                asyncio.timeout(CALL_SECONDS),
                self._client.stream("POST", self._url, content=body, headers=headers) as response,
            ):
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
