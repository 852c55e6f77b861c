"""Keeps the bot's time, which follows a jump of the machine's clock only once it has lasted."""

import logging
from collections.abc import Callable

TOLERANCE = 30
"""The machine's clock may step by this many seconds and simply be followed."""
PATIENCE = 3600
"""A jump must last this many seconds to be believed."""

logger = logging.getLogger(__name__)


class Clock:
    """Gives the time in whole seconds when called. During a jump it runs on the monotonic clock."""

    def __init__(self, wall: Callable[[], float], monotonic: Callable[[], float]) -> None:
        self._wall = wall
        self._monotonic = monotonic
        self._offset = wall() - monotonic()
        self._jump = 0
        self._jumped_at = 0.0

    def __call__(self) -> int:
        elapsed, wall = self._monotonic(), self._wall()
        jump = round(wall - elapsed - self._offset)
        if abs(jump) <= TOLERANCE:
            self._offset, self._jump = wall - elapsed, 0
            return int(wall)
        if abs(jump - self._jump) > TOLERANCE:
            self._jump, self._jumped_at = jump, elapsed
            logger.warning("The machine's clock has jumped by %+d seconds", jump)
        return int(elapsed + self._offset)

    def elapsed(self) -> int:
        """Return whole seconds that never jump, for waits that are not stored."""
        return int(self._monotonic())

    def believable_jump(self, last_gap: int) -> int:
        """Return the seconds of a jump that has lasted or undoes most of the last gap, or 0."""
        lasted = self._monotonic() - self._jumped_at >= PATIENCE
        corrects = abs(self._jump + last_gap) < abs(last_gap) / 2
        return self._jump if lasted or corrects else 0

    def follow(self, jump: int) -> None:
        self._offset += jump
        self._jump = 0
