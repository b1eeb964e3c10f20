"""Visitors' tokens: an owner's tag, a random id, and a signature of both.

The signing secret is made at random and kept in the store. Replicas therefore share it with no setting, a
change of keys leaves it alone, and a token costs no room until its visitor says something.
"""

import asyncio
import hmac
import re
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from secrets import token_bytes, token_hex

from service.api.keys import Credential, CredentialKind, digest
from service.engine.background import in_background
from service.store.protocol import Store, StoreUnavailableError

_TOKEN = re.compile(r"visitor_(?P<tag>[0-9a-f]{16})_(?P<visitor>[0-9a-f]{32})_[0-9a-f]{32}")
_RETRY_SECONDS = 0.5
_RENEW_SECONDS = 10.0


class Tokens:
    """A token is good for as long as its owner is among `owners`."""

    def __init__(self, owners: Collection[str]) -> None:
        self._owners = {_tag(owner): owner for owner in owners}
        self._secret: bytes | None = None

    def issue(self, owner: str) -> str:
        return self._signed(owner, token_hex(16))

    def verify(self, token: str) -> Credential | None:
        match = _TOKEN.fullmatch(token)
        if not match or (owner := self._owners.get(match["tag"])) is None:
            return None
        is_genuine = hmac.compare_digest(token, self._signed(owner, match["visitor"]))
        return Credential(CredentialKind.TOKEN, owner, match["visitor"]) if is_genuine else None

    @asynccontextmanager
    async def signing_with(self, store: Store) -> AsyncIterator[None]:
        await self._renew(store)
        async with in_background(self._keep_renewing(store)):
            yield

    async def _keep_renewing(self, store: Store) -> None:
        while self._owners:
            await asyncio.sleep(_RENEW_SECONDS if self._secret else _RETRY_SECONDS)
            await self._renew(store)

    async def _renew(self, store: Store) -> None:
        """A store that has lost the secret is given it back, so that replicas old and new come to agree."""
        if self._owners:
            with suppress(StoreUnavailableError):
                self._secret = await store.secret(self._secret or token_bytes(32))

    def _signed(self, owner: str, visitor: str) -> str:
        if self._secret is None:  # not a 401, at which a page would throw away a good token
            raise StoreUnavailableError("the secret that signs visitors' tokens has not been read yet")
        signature = hmac.digest(self._secret, f"{owner}:{visitor}".encode(), "sha256")
        return f"visitor_{_tag(owner)}_{visitor}_{signature[:16].hex()}"


def _tag(owner: str) -> str:
    return digest(owner)[:16]
