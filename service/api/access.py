"""Who is calling, and whether they may."""

from starlette.requests import Request

from service.api.addresses import Addresses
from service.api.cors import is_open_to_any_page
from service.api.keys import ANONYMOUS, KEYLESS, Credential, CredentialKind, Keyring, calendar_token
from service.api.limits import MINUTE, REQUEST, TURN, Charge, RateLimit, VisitorLimits
from service.api.sites import is_from_another_site
from service.api.tokens import Tokens
from service.contract.problems import Problem, ProblemError
from service.settings import Settings
from service.store.records import Caller, digest_of

MIN_PUBLIC_SENDER_CHARACTERS = 20

_SITE_KEY_ONLY = "A site key can only call POST /visitors and the Rasa webhook. Use the visitor's token."
_NO_SITE_KEY = "Visitors need a site key: give this owner one in CONCIERGE_SITE_KEYS."
_SHORT_SENDER = (
    f"With a site key, the sender must be at least {MIN_PUBLIC_SENDER_CHARACTERS} characters and random, "
    "such as a UUID. Whoever guesses it can continue the conversation."
)


class Access:
    def __init__(self, settings: Settings) -> None:
        self._keys = Keyring(settings)
        self._site_owners = self._keys.owners(CredentialKind.SITE_KEY)
        self.tokens = Tokens(self._site_owners)
        self._own_names = {*settings.allowed_hosts}
        self._is_open_to_any_page = is_open_to_any_page(settings)
        per_minute = settings.requests_per_minute
        self._key_limit = RateLimit(per_minute, MINUTE, "requests a minute") if per_minute else None
        self._visitor_limits = VisitorLimits(settings)
        self._addresses = Addresses()

    @property
    def needs_key(self) -> bool:
        return bool(self._keys)

    @property
    def owners(self) -> list[str]:
        return sorted(self._keys.owners(*CredentialKind)) or [ANONYMOUS]

    @property
    def stray_owners(self) -> list[str]:
        """Those with a site key and no secret key, on a server that has some: most likely misspelt."""
        with_secret_key = self._keys.owners(CredentialKind.SECRET_KEY)
        return sorted(self._site_owners - with_secret_key) if with_secret_key else []

    def identify(self, request: Request, key: str | None, in_address: str | None = None) -> Credential:
        """By the bearer `key`, or else by `in_address`. Without keys, all are one nameless owner."""
        if not self._keys:
            return KEYLESS
        if in_address:
            self._keep_secret(request, self._keys.find(in_address))
        key = key or in_address or ""
        if not (credential := self._keys.find(key) or self.tokens.verify(key)):
            raise ProblemError(Problem.UNAUTHORIZED)
        if self._is_open_to_any_page:
            self._keep_secret(request, credential)
        return credential

    def admit(self, request: Request, key: str | None, charge: Charge = REQUEST) -> Caller:
        """An owner, or one of its visitors."""
        return self._charge(request, self.identify(request, key), charge)

    def admit_owner(self, request: Request, key: str | None) -> str:
        """For what a visitor may not do."""
        caller = self.admit(request, key)
        if caller.visitor:
            raise ProblemError(Problem.FORBIDDEN)
        return caller.owner

    def admit_sender(self, request: Request, credential: Credential, sender: str) -> Caller:
        """On Rasa's channel. Under a site key each sender is a visitor, whose id no token can have."""
        if credential.kind is CredentialKind.SITE_KEY:
            if len(sender.strip()) < MIN_PUBLIC_SENDER_CHARACTERS:
                raise ProblemError(Problem.INVALID_REQUEST, _SHORT_SENDER)
            visitor = f"rasa-{digest_of(f'{credential.owner}:{sender}')}"
            if not self._visitor_limits.knows(visitor):
                self._visitor_limits.arrive(self._addresses.of(request))
            credential = Credential(CredentialKind.TOKEN, credential.owner, visitor)
        return self._charge(request, credential, TURN)

    def calendar_token(self, request: Request, key: str | None) -> str:
        """It is made from the caller's secret key, and so lasts as long as that does."""
        return calendar_token(self.identify(request, key))

    def admit_subscriber(self, token: str) -> str:
        """The owner whose calendar it is."""
        if not (credential := self._keys.find_subscriber(token)):
            raise ProblemError(
                Problem.UNAUTHORIZED, "There is no such calendar. Its key may have been replaced."
            )
        if self._key_limit:
            self._key_limit.spend(credential.name)
        return credential.owner

    def new_token(self, request: Request, key: str | None) -> str:
        """For a page with a site key, or for the owner's own server."""
        credential = self.identify(request, key)
        if credential.kind is CredentialKind.TOKEN:
            raise ProblemError(Problem.FORBIDDEN, "This needs a site key, and not a visitor's token.")
        if credential.owner not in self._site_owners:
            raise ProblemError(Problem.FORBIDDEN, _NO_SITE_KEY)
        self._keep_secret(request, credential)
        token = self.tokens.issue(credential.owner)  # first, so that the store's failure is not charged for
        if credential.kind is CredentialKind.SITE_KEY:
            self._visitor_limits.arrive(self._addresses.of(request))
        else:
            self._charge(request, credential, REQUEST)
        return token

    def _charge(self, request: Request, credential: Credential, charge: Charge) -> Caller:
        if credential.kind is CredentialKind.SITE_KEY:
            raise ProblemError(Problem.FORBIDDEN, _SITE_KEY_ONLY)
        if credential.kind is CredentialKind.TOKEN:
            self._visitor_limits.spend(credential.name, self._addresses.of(request), charge)
            return Caller(credential.owner, credential.name)
        if self._key_limit:
            self._key_limit.spend(credential.name)
        return Caller(credential.owner)

    def _keep_secret(self, request: Request, credential: Credential | None) -> None:
        is_secret = credential and credential.kind is CredentialKind.SECRET_KEY
        if is_secret and is_from_another_site(request.headers, self._own_names):
            raise ProblemError(Problem.SECRET_KEY_EXPOSED)
