"""What an operator can configure. Each field is also the environment variable `CONCIERGE_<NAME>`."""

import re
from contextlib import suppress
from datetime import datetime
from email.utils import getaddresses
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    Field,
    PositiveInt,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from service.errors import ConciergeError

_DAY = 24 * 60 * 60


def _require_host_name(name: str) -> str:
    if not re.fullmatch(r"\*|[\w-]+(\.[\w-]+)*\.?", name, re.ASCII):
        raise PydanticCustomError("host_name", "Give names such as chat.example.com, with no scheme or port")
    return name.removesuffix(".")


def _require_network(text: str) -> str:
    """Trust in every address would let each visitor choose its own."""
    with suppress(ValueError):
        if (network := ip_network(text, strict=False)).prefixlen > 0:
            return str(network)
    raise PydanticCustomError("network", "Give your proxies' addresses, such as 127.0.0.1 or 10.0.0.0/8")


def _require_local_time(now: datetime) -> datetime:
    if now.tzinfo:
        raise PydanticCustomError("local_time", "Give the town's local time, such as 2022-03-15T09:00")
    return now


def _require_web_address(url: SecretStr) -> SecretStr:
    text = url.get_secret_value()
    with suppress(ValueError):
        parts = urlsplit(text)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and text.isprintable():
            return url
    raise PydanticCustomError("web_address", "Give an address that begins with https:// or http://")


def _require_signing_secrets(secrets: SecretStr) -> SecretStr:
    """Standard Webhooks has 24 to 64 bytes, which are 32 to 86 letters of base64."""
    form = r"whsec_([A-Za-z0-9+/]{4}){8,21}([A-Za-z0-9+/]{2,3}={0,2})?"
    if not all(re.fullmatch(form, each) for each in secrets.get_secret_value().split(",")):
        advice = "Give whsec_ and then 24 to 64 bytes in base64: whsec_$(openssl rand -base64 32)"
        raise PydanticCustomError("secret", advice)
    return secrets


def _require_smtp_address(url: SecretStr) -> SecretStr:
    with suppress(ValueError):
        parts = urlsplit(url.get_secret_value())
        has_more = parts.path.strip("/") or parts.query or parts.fragment
        if parts.scheme in ("smtp", "smtps") and parts.hostname and parts.port != 0 and not has_more:
            return url
    advice = "Give smtp[s]://[USER:PASSWORD@]HOST[:PORT], with any / ? # or @ in them percent-encoded"
    raise PydanticCustomError("smtp_address", advice)


def _require_sender(sender: str) -> str:
    addresses = [address for _, address in getaddresses([sender])]
    if not (sender.isprintable() and len(addresses) == 1 and re.fullmatch(r"[!-~]+@[!-~]+", addresses[0])):
        raise PydanticCustomError("sender", "Give one address, such as Luigi's <bookings@example.com>")
    return sender


Lifetime = Annotated[float, Field(ge=0.001, le=100 * 365 * _DAY)]
Origin = Annotated[str, Field(pattern=r"^(\*|[a-z][a-z0-9+.-]*://[^/\s]+)$")]
HostName = Annotated[str, AfterValidator(_require_host_name)]
IpNetwork = Annotated[str, AfterValidator(_require_network)]


def _default_store() -> SecretStr:
    return SecretStr(f"sqlite:///{user_data_path('concierge', appauthor=False) / 'concierge.db'}")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CONCIERGE_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    db: str = "sample"
    reload: bool = False
    now: Annotated[datetime, AfterValidator(_require_local_time)] | None = None
    store: SecretStr = Field(default_factory=_default_store)  # a Redis URL may hold a password
    model: str | None = None
    bundles: Path | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"

    api_keys: SecretStr = SecretStr("")
    allow_anonymous: bool = False
    allowed_hosts: Annotated[list[HostName], NoDecode] = []
    cors_origins: Annotated[list[Origin], NoDecode] = []

    site_keys: SecretStr = SecretStr("")  # public, unless a secret key is put here by mistake
    trusted_proxies: Annotated[list[IpNetwork], NoDecode] = []
    visitor_requests_per_minute: PositiveInt = 60
    visitor_turns_per_day: PositiveInt = 1000
    visitors_per_address: PositiveInt = 8  # at their limits, which together cannot fill the queue
    new_visitors_per_hour: PositiveInt = 60
    visitor_bookings: PositiveInt = 10

    booking_url: Annotated[SecretStr, AfterValidator(_require_web_address)] | None = None
    booking_secret: Annotated[SecretStr, AfterValidator(_require_signing_secrets)] | None = None

    notify_urls: SecretStr = SecretStr("")
    smtp_url: Annotated[SecretStr, AfterValidator(_require_smtp_address)] | None = None
    mail_from: Annotated[str, AfterValidator(_require_sender)] | None = None

    session_ttl_seconds: Lifetime = _DAY
    booking_ttl_seconds: Lifetime = 90 * _DAY
    review_ttl_seconds: Lifetime | None = None
    max_turns: PositiveInt = 2000
    max_guesses: PositiveInt = 20
    max_queue: PositiveInt = 512
    max_connections: PositiveInt = 2048
    request_timeout_seconds: Lifetime = 10
    requests_per_minute: PositiveInt | None = None

    @field_validator("allowed_hosts", "cors_origins", "trusted_proxies", mode="before")
    @classmethod
    def _split_list(cls, entries: object) -> object:
        if isinstance(entries, str):
            return [entry.strip().rstrip("/").lower() for entry in entries.split(",")]
        return entries

    @field_validator("booking_secret")
    @classmethod
    def _require_with_url(cls, secret: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        if secret is None and info.data.get("booking_url"):
            raise PydanticCustomError("missing", "Set it too, to sign the calls to CONCIERGE_BOOKING_URL")
        return secret

    @field_validator("mail_from")
    @classmethod
    def _require_with_smtp(cls, sender: str | None, info: ValidationInfo) -> str | None:
        if sender is None and info.data.get("smtp_url"):
            raise PydanticCustomError("missing", "Set it too, for the mail sent through CONCIERGE_SMTP_URL")
        return sender


def load_settings(**options: Any) -> Settings:
    """The environment's settings, overridden by the command-line options that were given."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        source = f"--{name}" if options.get(name) is not None else f"CONCIERGE_{name.upper()}"
        raise ConciergeError(f"{source}: {fault['msg']}") from None
