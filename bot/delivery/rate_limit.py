"""Notices the rate limits that cover every request: Discord's global one, and a Cloudflare ban."""

import logging
import math
from collections.abc import Callable
from http import HTTPStatus

import aiohttp

UNSTATED_WAIT = 600
"""Seconds, if the answer names none. Cloudflare counts refused requests over as long."""

logger = logging.getLogger(__name__)


class GlobalLimit:
    """It reads the answers themselves, as discord.py's errors do not say which limit was hit."""

    def __init__(self, clock: Callable[[], int]) -> None:
        self._clock = clock
        self._period = range(0)
        self.trace = aiohttp.TraceConfig()
        """For the client's `http_trace`."""
        self.trace.on_request_end.append(self._read_answer)

    @property
    def wait(self) -> int:
        """Seconds until requests may be made again, or 0."""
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
