"""Fetching a file that a member attached to a command."""

import asyncio

import aiohttp
import discord

from rules.text.errors import RuleError

SECONDS = 30
_BROKEN = "That file did not arrive whole from Discord, so nothing was read. Upload it again."


async def download(file: discord.Attachment) -> bytes:
    """All of the file, or a RuleError. Check its `size` first."""
    try:
        async with asyncio.timeout(SECONDS):
            data = await file.read()
    except (discord.HTTPException, aiohttp.ClientError, OSError):  # A timeout is an OSError.
        raise RuleError(_BROKEN) from None
    if len(data) < file.size:
        raise RuleError(_BROKEN)
    return data
