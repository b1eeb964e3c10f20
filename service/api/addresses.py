"""Where a visitor is calling from, as far as its limits go."""

from functools import lru_cache
from ipaddress import IPv4Address, ip_address, ip_network

from starlette.requests import Request

from service.engine.logs import log

_IPV6_PREFIX = 56  # what one household is usually given
_LONGEST_ADDRESS = 64


class Addresses:
    """uvicorn's middleware has already put the visitor's address in place of a trusted proxy's."""

    def __init__(self) -> None:
        self._has_warned = False

    def of(self, request: Request) -> str:
        host = request.client.host[:_LONGEST_ADDRESS] if request.client else ""
        network, is_local = _network(host)
        if is_local and not self._has_warned:
            forwarded = ",".join(request.headers.getlist("x-forwarded-for"))
            if forwarded and host not in forwarded:
                self._has_warned = True
                log(
                    "warning",
                    f"Visitors come through {host}, and so share one address's limits. "
                    "If it is your proxy, add it to CONCIERGE_TRUSTED_PROXIES",
                )
        return network


@lru_cache(maxsize=1024)
def _network(host: str) -> tuple[str, bool]:
    """Its name, and whether it is off the public internet. All that are not addresses count as one."""
    try:
        address = ip_address(host)
    except ValueError:
        return "", False
    if not isinstance(address, IPv4Address):
        address = address.ipv4_mapped or address
    network = address if address.version == 4 else ip_network((address.packed, _IPV6_PREFIX), strict=False)
    return str(network), not address.is_global
