"""Discord's error codes, and what each kind of failure means for a message."""

from http import HTTPStatus

import aiohttp
import discord

UNKNOWN_CHANNEL = 10003
UNKNOWN_MESSAGE = 10008
UNKNOWN_WEBHOOK = 10015
EXPIRED_INTERACTION = 10062
ALREADY_ANSWERED = 40060
MISSING_ACCESS = 50001
ARCHIVED_THREAD = 50083
LOCKED_THREAD = 160005
FILTERED = (200000, 240000)
"""By AutoMod, and by the filter of harmful links."""

FAILURES = (discord.DiscordException, aiohttp.ClientError, OSError)
"""All that a request can raise."""


def code(error: Exception | None) -> int | None:
    return error.code if isinstance(error, discord.HTTPException) else None


def is_refusal(error: Exception) -> bool:
    """Whether the bot may not do this here, until someone changes something."""
    closed = code(error) in (ARCHIVED_THREAD, LOCKED_THREAD)
    return closed or (isinstance(error, discord.Forbidden) and error.code not in FILTERED)


def is_rejection(error: Exception) -> bool:
    """Whether it is this message that Discord will not have. Other words would go."""
    if not isinstance(error, discord.HTTPException):
        return False
    unfit = error.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    other_cause = error.code in (ALREADY_ANSWERED, ARCHIVED_THREAD, LOCKED_THREAD)
    return error.code in FILTERED or (unfit and not other_cause)
