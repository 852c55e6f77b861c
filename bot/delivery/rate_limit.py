"""Reads Discord's 429 answers: notices a limit on every request, and ends a long wait at once."""

import logging
import math
from collections.abc import Callable
from http import HTTPStatus

import aiohttp
import discord

LONGEST_WAIT = 30
"""A request may wait this many seconds to be repeated. A longer 429 raises RateLimited."""
UNSTATED_WAIT = 600
"""This many seconds are assumed if the answer names none. Cloudflare counts over as long."""

logger = logging.getLogger(__name__)


class GlobalLimit:
    """Tracks a global limit or a Cloudflare ban, which discord.py's errors do not reveal."""

    def __init__(self, clock: Callable[[], int]) -> None:
        self._clock = clock
        self._period = range(0)
        self.trace = aiohttp.TraceConfig()
        """Pass this as the client's `http_trace`."""
        self.trace.on_request_end.append(self._read_answer)
        self.trace.on_request_end.append(_give_up_on_a_long_wait)

    @property
    def wait(self) -> int:
        """Return the seconds until requests may be made again, or 0."""
        now = self._clock()
        return self._period.stop - now if now in self._period else 0

    async def _read_answer(
        self, _session: object, _context: object, ended: aiohttp.TraceRequestEndParams
    ) -> None:
        headers = ended.response.headers
        if ended.response.status != HTTPStatus.TOO_MANY_REQUESTS:
            return
        # Only answers that came from Discord itself have a Via.
        if "Via" in headers and "X-RateLimit-Global" not in headers:
            return
        try:
            wait = math.ceil(float(headers["Retry-After"])) + 1  # The clock has whole seconds.
        except (KeyError, ValueError):
            wait = UNSTATED_WAIT
        if not self.wait:
            logger.warning("Discord takes no requests for %s s, so all delivery waits", wait)
        now = self._clock()
        self._period = range(now, now + max(wait, self.wait))


async def _give_up_on_a_long_wait(
    _session: object, _context: object, ended: aiohttp.TraceRequestEndParams
) -> None:
    """Raise RateLimited where discord.py would sleep for long.

    Its own `max_ratelimit_timeout` also refuses every request to a bucket that is slow to reset,
    such as that for new threads, however many are left in it.
    """
    response = ended.response
    if response.status == HTTPStatus.TOO_MANY_REQUESTS and "Via" in response.headers:
        wait = float(response.headers.get("Retry-After", 0))
        if wait > LONGEST_WAIT:
            response.release()
            raise discord.RateLimited(wait)
