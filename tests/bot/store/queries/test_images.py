from dataclasses import replace
from types import SimpleNamespace

import pytest

from bot.game.library import images
from bot.game.members import erasure
from bot.game.setup import lifecycle
from bot.store.queries.images import free_unused
from bot.store.unit import reading, writing
from rules.text.errors import RuleError
from tests.bot.store.driver import ANA, GM, GUILD, NOW, Driver

DAY = 86_400


async def kept(database, *keys):
    async with reading(database) as store:
        return set(await store.images.read(GUILD, keys))


async def test_a_picture_is_kept_while_it_is_used_and_for_a_while_after(database):
    driver = Driver(database)
    fight_id = await driver.start()
    async with writing(database, GUILD) as store:
        fought, drafted, idle = keys = [
            await store.images.put(GUILD, ANA, data, NOW) for data in (b"a", b"b", b"c")
        ]
        assert await store.images.put(GUILD, ANA, b"c", NOW) == idle
        assert not await store.images.read(GUILD + 1, keys)
        state = (await store.fights.by_id(GUILD, fight_id)).state
        await store.fights.amend(fight_id, state=state | {"any part": fought})
        await store.drafts.keep(GUILD, GM, NOW, {"portrait": drafted})

    async def after(days):
        await free_unused(database, GUILD, NOW + days * DAY, 7 * DAY)
        return await kept(database, *keys)

    assert await after(6) == {fought, drafted, idle}
    assert await after(7) == {fought, drafted}
    await lifecycle.abandon(driver.call(0), driver.channel_id)
    assert await after(20) == {fought, drafted}
    assert await after(27) == {drafted}
    await erasure.erase(driver.call(ANA), everywhere=True)
    assert not await kept(database, *keys)


async def test_the_quotas_count_only_what_is_in_use(database, monkeypatch):
    async def unshrunk(_asker, _job, data, _use):
        return data

    async def keep(driver, user_id, letter):
        worker = SimpleNamespace(run_large=unshrunk)
        return await images.keep(driver.call(user_id), worker, letter * 600_000, "background")

    monkeypatch.setattr(images, "MEMBER_MIB", 1)
    monkeypatch.setattr(images, "SERVER_MIB", 1.5)
    driver = Driver(database)
    used, unused = await keep(driver, ANA, b"a"), await keep(driver, GM, b"b")
    async with writing(database, GUILD) as store:
        await store.drafts.keep(GUILD, ANA, NOW, {"portrait": used})
    with pytest.raises(RuleError, match=r"This server's pictures would take over 1\.5 MiB"):
        await keep(driver, ANA + 1, b"c")
    later = replace(driver, now=NOW + 100)
    new = await keep(later, ANA + 1, b"c")
    with pytest.raises(RuleError, match="Your pictures would take over 1 MiB"):
        await keep(later, ANA, b"d")
    assert await kept(database, used, unused, new) == {used, new}
