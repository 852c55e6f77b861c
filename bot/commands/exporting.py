"""Sending a file that the worker writes: a fight's log, or a campaign's story."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.commands.interactions.exchange import Exchange
from bot.render.post import Post
from bot.render.text import escape
from bot.worker.output import explaining_disk_errors


async def send_file(
    exchange: Exchange,
    about: str,
    name: str,
    write: Callable[[Path], Awaitable[Path]],
    *,
    secrets: bool = False,
) -> None:
    """Send a file privately. `write` gets a temporary path, and returns the one that it wrote."""
    with explaining_disk_errors():
        temporary = TemporaryDirectory(prefix="fracas-")
    with temporary as folder:
        path = Path(folder, name)
        if secrets:
            path = path.with_stem(f"{path.stem}-secrets")
            about += ", with what only you may know. Do not post it"
        file = await write(path)
        await exchange.tell(Post(escape(about), files={file.name: file}))
