"""What an operator can configure. Each field is also the environment variable `CONCIERGE_<NAME>`."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, PositiveInt, SecretStr, ValidationError, field_validator
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from service.errors import ConciergeError

_DAY = 24 * 60 * 60


def _require_host_name(name: str) -> str:
    if not re.fullmatch(r"\*|[\w-]+(\.[\w-]+)*\.?", name, re.ASCII):
        raise PydanticCustomError("host_name", "Give names such as chat.example.com, with no scheme or port")
    return name.removesuffix(".")


Lifetime = Annotated[float, Field(ge=0.001, le=100 * 365 * _DAY)]
Origin = Annotated[str, Field(pattern=r"^(\*|[a-z][a-z0-9+.-]*://[^/\s]+)$")]
HostName = Annotated[str, AfterValidator(_require_host_name)]


def _default_store() -> SecretStr:
    return SecretStr(f"sqlite:///{user_data_path('concierge', appauthor=False) / 'concierge.db'}")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CONCIERGE_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    db: str = "sample"
    store: SecretStr = Field(default_factory=_default_store)  # a Redis URL may hold a password
    model: str | None = None
    bundles: Path | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"

    api_keys: SecretStr = SecretStr("")
    allow_anonymous: bool = False
    allowed_hosts: Annotated[list[HostName], NoDecode] = []
    cors_origins: Annotated[list[Origin], NoDecode] = []

    session_ttl_seconds: Lifetime = _DAY
    booking_ttl_seconds: Lifetime = 90 * _DAY
    max_turns: PositiveInt = 2000
    max_queue: PositiveInt = 512
    max_connections: PositiveInt = 2048
    request_timeout_seconds: Lifetime = 10
    requests_per_minute: PositiveInt | None = None

    @field_validator("allowed_hosts", "cors_origins", mode="before")
    @classmethod
    def _split_list(cls, entries: object) -> object:
        if isinstance(entries, str):
            return [entry.strip().rstrip("/").lower() for entry in entries.split(",")]
        return entries


def load_settings(**options: Any) -> Settings:
    """The environment's settings, overridden by the command-line options that were given."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        source = f"--{name}" if options.get(name) is not None else f"CONCIERGE_{name.upper()}"
        raise ConciergeError(f"{source}: {fault['msg']}") from None
