"""Fetching a file that a member attached to a command."""

import asyncio

import aiohttp
import discord

from bot.commands.interactions.exchange import Exchange
from bot.game.library import images
from bot.worker import uploads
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


async def upload(exchange: Exchange, file: discord.Attachment, use: uploads.Use) -> str:
    """Keep a small copy of a picture, and return its key."""
    if file.size > uploads.MAX_BYTES:
        raise RuleError(uploads.TOO_LARGE)
    return await images.keep(exchange.call, exchange.services.worker, await download(file), use)
