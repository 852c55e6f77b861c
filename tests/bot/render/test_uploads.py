"""Files that are sent take no memory afterwards."""

from bot.render.post import Post


def test_a_file_s_bytes_are_freed_once_discord_py_has_closed_it():
    (file,) = Post("Here", files={"log.txt": b"words"}).arguments()["files"]
    file.fp.close()  # aiohttp does, before a retry needs it again.
    assert file.fp.read() == b"words"
    file.close()
    assert file.fp.closed
