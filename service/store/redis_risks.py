"""What a Redis's own settings say about the data that it has acknowledged."""

from collections.abc import Awaitable
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import ResponseError

from service.store.protocol import Risk


async def read_risks(redis: Redis) -> frozenset[Risk]:
    # Hosted services often forbid CONFIG and allow INFO, which tells all but how the log is synced.
    facts = {
        **await _if_allowed(redis.info("persistence")),
        **await _if_allowed(redis.info("memory")),
        **await _if_allowed(redis.config_get("*appendfsync*")),
    }
    is_synced = facts.get("appendfsync", "always") == "always"
    pauses_sync = facts.get("no-appendfsync-on-rewrite") == "yes"
    holds = {
        Risk.NO_LOG: facts.get("aof_enabled") == 0,
        Risk.UNSYNCED: facts.get("aof_enabled") != 0 and (pauses_sync or not is_synced),
        Risk.EVICTION: facts.get("maxmemory") != 0
        and facts.get("maxmemory_policy", "noeviction") != "noeviction",
        Risk.UNKNOWN: not facts.keys() >= {"aof_enabled", "maxmemory_policy", "appendfsync"},
    }
    return frozenset(risk for risk in Risk if holds[risk])


async def _if_allowed(reply: Awaitable[Any]) -> dict[str, Any]:
    try:
        return dict(await reply)
    except ResponseError:
        return {}
