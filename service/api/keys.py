"""The keys that the operator has configured, and whose they are."""

import hashlib
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from service.errors import ConciergeError
from service.settings import Settings

ANONYMOUS = ""

_ENTRY = re.compile(r"(?:(?P<owner>[^:]*[^:\s])\s*:\s*|(?!.*:))(?P<key>[!-~]+)")


class CredentialKind(Enum):
    SECRET_KEY = auto()
    SITE_KEY = auto()
    TOKEN = auto()


class Credential(NamedTuple):
    kind: CredentialKind
    owner: str
    name: str  # a key's digest, or a token's visitor


KEYLESS = Credential(CredentialKind.SECRET_KEY, ANONYMOUS, "")


class Keyring:
    def __init__(self, settings: Settings) -> None:
        self._by_digest: dict[str, Credential] = {}
        for kind, variable, keys in (
            (CredentialKind.SECRET_KEY, "CONCIERGE_API_KEYS", settings.api_keys),
            (CredentialKind.SITE_KEY, "CONCIERGE_SITE_KEYS", settings.site_keys),
        ):
            for place, key in _parsed(kind, variable, keys.get_secret_value()):
                earlier = self._by_digest.setdefault(key.name, key)
                if earlier.kind is not key.kind:
                    raise ConciergeError(f"{place} is a secret key too. A site key is public: make another.")
                if earlier != key:
                    raise ConciergeError(f"{place} gives an earlier key a second owner.")

    def __bool__(self) -> bool:
        return bool(self._by_digest)

    def find(self, key: str) -> Credential | None:
        """Digests are compared, so the time that this takes says nothing about a key."""
        return self._by_digest.get(digest(key))

    def find_subscriber(self, token: str) -> Credential | None:
        keys = (key for key in self._by_digest.values() or [KEYLESS] if key.kind is CredentialKind.SECRET_KEY)
        return next((key for key in keys if digest(calendar_token(key)) == digest(token)), None)

    def owners(self, *kinds: CredentialKind) -> set[str]:
        return {key.owner for key in self._by_digest.values() if key.kind in kinds}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def calendar_token(key: Credential) -> str:
    """It reads the owner's calendar, and tells nothing of the key."""
    return digest(f"calendar:{key.name}")[:40]


def _parsed(kind: CredentialKind, variable: str, entries: str) -> Iterator[tuple[str, Credential]]:
    """Each key with its place in the list, by which a message can name it without quoting it."""
    may_be_bare = kind is CredentialKind.SECRET_KEY
    for position, entry in enumerate(entries.split(",") if entries else (), start=1):
        place, match = f"{variable}: entry {position}", _ENTRY.fullmatch(entry.strip())
        if not (match and (match["owner"] or may_be_bare)):
            raise ConciergeError(
                f"{place} is not OWNER:KEY{' or KEY' if may_be_bare else ''}. "
                "A key is printable ASCII, with no spaces or commas."
            )
        name = digest(match["key"])
        owner = match["owner"] or f"key-{name[:32]}"  # a bare key must not reach the store
        yield place, Credential(kind, owner, name)
