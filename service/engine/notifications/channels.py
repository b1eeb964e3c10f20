"""Where notifications go: the owners' Apprise addresses, and the SMTP server for guests."""

import asyncio
import hashlib
import logging
import re
from collections.abc import Collection
from dataclasses import dataclass
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, parseaddr
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote, urlsplit

from service.booking.audience import Audience
from service.engine.notifications.letters import Letter
from service.errors import ConciergeError
from service.settings import Settings

if TYPE_CHECKING:
    from apprise import Apprise

SEND_SECONDS = 10

_OWNER = r"(?:(?P<owner>[^\s,=:/]+)=)?"
_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]*://"
_ENTRY = re.compile(rf"{_OWNER}(?P<url>{_SCHEME}.*)", re.DOTALL)
_BETWEEN_ENTRIES = re.compile(rf"[\s,]+(?=(?:[^\s,=:/]+=)?{_SCHEME})")  # an address may hold commas itself
# What chat services would take for a mention or a link, even in plain text.
_MENTION = re.compile(r"@(?=(?:everyone|here|channel|all|room)\b)|<(?=[@!#]|\w+:)")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class NotSentError(Exception):
    """The message is fit for a log. If it `is_final`, another attempt would fare no better."""

    def __init__(self, message: str, is_final: bool = False) -> None:
        super().__init__(message)
        self.is_final = is_final


@dataclass(frozen=True, slots=True)
class OwnerAddress:
    owner: str | None  # None hears of every owner's
    id: str  # stands for the address, which holds secrets
    name: str  # for the log
    apprise: "Apprise"

    @classmethod
    def parse(cls, entry: str, position: int) -> Self:
        from apprise import Apprise, OverflowMode  # here, so that only those who use it wait for it

        match = _ENTRY.fullmatch(entry)
        if not (match and (service := Apprise.instantiate(match["url"]))):
            raise ConciergeError(f"CONCIERGE_NOTIFY_URLS: entry {position} is no address that Apprise knows.")
        if service.overflow_mode != OverflowMode.SPLIT:
            service.overflow_mode = OverflowMode.TRUNCATE  # or a long one would be refused for ever
        identifier = hashlib.sha256(match["url"].encode()).hexdigest()[:16]
        return cls(
            match["owner"], identifier, f"address {position} ({service.service_name})", Apprise(service)
        )

    async def send(self, letter: Letter) -> None:
        body = _MENTION.sub("\\g<0>\N{ZERO WIDTH SPACE}", letter.body)
        # Told that it is text, Apprise escapes it for a service that takes HTML or Markdown.
        sending = asyncio.to_thread(
            self.apprise.notify, body, letter.title, body_format="text", timeout=SEND_SECONDS
        )
        if not await sending:
            raise NotSentError(f"{self.name} did not take it")


@dataclass(frozen=True, slots=True)
class MailServer:
    url: str
    sender: str

    @property
    def sender_address(self) -> str:
        return parseaddr(self.sender)[1]

    async def send(self, letter: Letter, recipient: str, identifier: str) -> None:
        """`identifier` is the same on each attempt, so that a mailbox can drop a repeat."""
        import aiosmtplib

        parts = urlsplit(self.url)
        has_tls = parts.scheme == "smtps"
        # STARTTLS is used wherever it is offered, and a password does not leave the host without it.
        needs_starttls = not has_tls and bool(parts.password) and parts.hostname not in _LOOPBACK
        try:
            async with asyncio.timeout(SEND_SECONDS):
                await aiosmtplib.send(
                    self._message(letter, recipient, identifier),
                    hostname=parts.hostname,
                    port=parts.port or (465 if has_tls else 587),
                    username=unquote(parts.username) if parts.username else None,
                    password=unquote(parts.password) if parts.password else None,
                    use_tls=has_tls,
                    start_tls=needs_starttls or None,
                )
        except aiosmtplib.SMTPRecipientsRefused as error:
            code = error.recipients[0].code
            raise NotSentError(f"the mail server refused the recipient with {code}", code >= 500) from None
        except (aiosmtplib.SMTPException, OSError) as error:  # its words may quote the guest's address
            cause = f"{type(error).__name__} {getattr(error, 'code', '')}".strip()
            raise NotSentError(f"the mail server did not take it: {cause}") from None

    def _message(self, letter: Letter, recipient: str, identifier: str) -> EmailMessage:
        message = EmailMessage()
        try:
            message["To"] = Address(addr_spec=recipient)  # exactly one address, and no name
        except Exception:  # the parser raises several kinds
            raise NotSentError("the guest's address is not valid", is_final=True) from None
        message["From"], message["Subject"], message["Date"] = self.sender, letter.title, formatdate()
        message["Message-ID"] = f"<{identifier}@{self.sender_address.rpartition('@')[2]}>"
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(letter.body, cte="quoted-printable")
        if letter.calendar:
            message.add_attachment(letter.calendar.decode(), "calendar", cte="base64", filename="booking.ics")
        return message


@dataclass(frozen=True, slots=True)
class Channels:
    addresses: tuple[OwnerAddress, ...]
    mail: MailServer | None

    @classmethod
    def of(cls, settings: Settings) -> Self:
        # Its warnings may quote an address's secret, or a service's answer and with it a visitor's words.
        logging.getLogger("apprise").propagate = False
        listed = settings.notify_urls.get_secret_value().strip(" \t\r\n,")
        entries = enumerate(_BETWEEN_ENTRIES.split(listed) if listed else (), start=1)
        url, sender = settings.smtp_url, settings.mail_from
        mail = MailServer(url.get_secret_value(), sender) if url and sender else None
        return cls(tuple(OwnerAddress.parse(entry, position) for position, entry in entries), mail)

    def __bool__(self) -> bool:
        return bool(self.addresses or self.mail)

    @property
    def audience(self) -> Audience:
        return Audience(frozenset(each.owner for each in self.addresses), self.mail is not None)

    def addresses_of(self, owner: str) -> list[OwnerAddress]:
        return [each for each in self.addresses if each.owner in (None, owner)]

    def require_owners(self, owners: Collection[str]) -> None:
        """So that no address hears of another owner's guests, and none is left deaf by a misspelling."""
        for address in self.addresses:
            if address.owner is None and len(owners) > 1:
                fault = "must open with OWNER=, since there are several owners"
            elif address.owner is not None and address.owner not in owners:
                fault = "names an owner that has no key"
            else:
                continue
            raise ConciergeError(f"CONCIERGE_NOTIFY_URLS: {address.name} {fault}.")
