"""PostgreSQL commits, and the connection breaks before it can say so."""

import asyncio

import pytest
from sqlalchemy import make_url

from bot.store.maintenance.migrations import migrate
from tests.bot.process.in_process import InProcess


@pytest.fixture
async def relay(postgres_url):
    """A way to the database. Once words are in `cut`, the next request with them gets no answer."""
    url, cut = make_url(postgres_url), []

    async def serve(from_bot, to_bot):
        from_server, to_server = await asyncio.open_connection(url.host, url.port)
        doomed = False

        async def requests():
            nonlocal doomed
            while data := await from_bot.read(2**16):
                if cut and cut[0] in data:
                    doomed = bool(cut.pop())
                to_server.write(data)
            to_server.close()

        forwarding = asyncio.create_task(requests())
        while (data := await from_server.read(2**16)) and not doomed:
            to_bot.write(data)
        forwarding.cancel()
        to_bot.close()
        to_server.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        yield url.set(port=port).render_as_string(hide_password=False), cut


async def test_the_reply_claims_that_nothing_changed_only_if_that_is_known(
    discord, relay, postgres_url, connect, monkeypatch
):
    url, cut = relay
    await migrate(connect(postgres_url))
    live = InProcess(discord, url, monkeypatch)
    await live.start()
    try:
        scene = await live.fight(turns="open")
        cut.append(b"Bang!")
        early = discord.slash(scene.up, scene.channel, "attack", target="Hero 1", say="Bang!")
        assert "nothing was changed" in (await live.done(early)).text
        assert await scene.audit(postgres_url) == []

        cut.append(b"COMMIT")
        reply = await live.done(scene.attack())
        assert reply.private
        assert "may or may not" in reply.text
        assert "nothing was changed" not in reply.text
        await live.wait()
        assert len(await scene.audit(postgres_url)) == 1
    finally:
        await live.stop()
