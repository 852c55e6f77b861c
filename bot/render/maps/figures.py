"""Draws the maps of one HTML transcript. That is made in the worker, so they are drawn at once."""

from base64 import b64encode

from bot.model.views import RoundMap
from bot.render.maps.scenes import scene_of
from bot.worker import maps

EACH_BYTES = 80_000
TOTAL_BYTES = 4 * 2**20
"""Past this, later rounds get their map as text, so that Discord still takes the file."""


class Figures:
    def __init__(self) -> None:
        self._bytes = 0

    def data(self, shown: RoundMap) -> str:
        """Draw a map as a JPEG in base64. Return "" once the transcript has no more room."""
        if self._bytes > TOTAL_BYTES:
            return ""
        picture = maps.draw(scene_of(shown.map, whole=True), shown.images, EACH_BYTES)
        self._bytes += len(picture)
        return b64encode(picture).decode()
