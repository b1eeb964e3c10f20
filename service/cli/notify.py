"""`concierge check --notify`: a test message to each address."""

import asyncio
import logging
from collections.abc import Awaitable
from secrets import token_hex

from service.api.access import Access
from service.engine.notifications.channels import Channels, NotSentError
from service.engine.notifications.letters import TEST
from service.errors import ConciergeError
from service.settings import Settings


def send_tests(settings: Settings) -> bool:
    """Says whether all were taken. The test mail goes to the address that mail comes from."""
    channels = Channels.of(settings)
    channels.require_owners(Access(settings).owners)
    if not channels:
        raise ConciergeError("There is nobody to notify: set CONCIERGE_NOTIFY_URLS or CONCIERGE_SMTP_URL.")
    logging.getLogger("apprise").addHandler(logging.StreamHandler())  # which says why, to the one who asks

    async def send() -> bool:
        results = [await _report(each.name, each.send(TEST)) for each in channels.addresses]
        if mail := channels.mail:
            sending = mail.send(TEST, mail.sender_address, token_hex(16))
            results.append(await _report(mail.sender_address, sending))
        return all(results)

    return asyncio.run(send())


async def _report(name: str, sending: Awaitable[None]) -> bool:
    try:
        await sending
    except NotSentError as error:
        print(f"The test message failed: {error}.")
        return False
    print(f"Sent a test message to {name}.")
    return True
