"""Draws the map that a message asks for, in the worker, just before the message goes."""

import logging

from bot.render.post import Post
from bot.store.database import Database
from bot.store.unit import reading
from bot.worker import Worker, maps
from rules.text.errors import RuleError

logger = logging.getLogger(__name__)


class Pictures:
    def __init__(self, database: Database, worker: Worker) -> None:
        self._database = database
        self._worker = worker

    async def versions(self, post: Post, guild_id: int, asker: int, *, attach: bool) -> list[Post]:
        """Return the versions of a post to try: with its map drawn if possible, then as text."""
        if not (post.illustration and attach):
            return [post.with_map_as_text()]
        scene = post.illustration.scene
        async with reading(self._database) as store:
            images = await store.images.read(guild_id, scene.uploads)
        try:
            picture = await self._worker.run(asker, maps.draw, scene, images)
        except (RuleError, RuntimeError, OSError) as error:
            logger.warning("A map was not drawn: %s", error)
            return [post.with_map_as_text()]
        return [post.with_map(picture), post.with_map_as_text()]
