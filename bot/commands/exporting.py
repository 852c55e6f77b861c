"""Sending a file that the worker writes: a fight's log, or a campaign's story."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.commands.interactions.exchange import Exchange
from bot.render.post import Post
from bot.render.text import escape


async def send_file(
    exchange: Exchange,
    about: str,
    name: str,
    write: Callable[[Path], Awaitable[Path]],
    *,
    secrets: bool = False,
) -> None:
    """`write` gets a path with this name, and gives that of the file which it made."""
    with TemporaryDirectory(prefix="fracas-") as folder:
        path = Path(folder, name)
        file = await write(path.with_stem(path.stem + "-secrets" * secrets))
        warning = ", with what only you may know. Do not post it" * secrets
        await exchange.tell(Post(escape(about + warning), files={file.name: file}))
