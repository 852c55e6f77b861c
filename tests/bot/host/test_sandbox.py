"""The sandbox, started from the command line and played in a real browser."""

import asyncio
import re
import signal
import sys

import pytest
from playwright.async_api import expect

from bot.host.sandbox import sandbox
from rules.systems import SYSTEMS
from tests.bot.browser import chromium


@pytest.mark.parametrize("system", SYSTEMS.values(), ids=SYSTEMS)
async def test_each_scene_opens_on_a_players_turn(system):
    async with sandbox(system) as preview:
        prompt = preview.channel.last_message
        assert preview.viewers[0].mention in prompt.content
        assert "Pass" in [button.label for row in prompt.components for button in row.children]


async def test_a_refusal_is_no_crash_and_odds_hold_up_nothing():
    async with sandbox(SYSTEMS["delta"]) as preview:
        player = preview.viewers[0]
        assert "⚠️" in (await player.slash(preview.channel, "gm begin")).response.content
        assert (await player.slash(preview.channel, "odds", target="Raider")).response.attachments
        assert (await player.slash(preview.channel, "status")).response.embeds
        assert preview.env.errors == []


async def test_a_turn_is_played_in_the_browser():
    command = (sys.executable, "-m", "bot", "sandbox", "--no-browser")
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    try:
        url = re.search(r"http://\S+", (await process.stdout.readline()).decode())[0]
        async with chromium() as page:
            expect.set_options(timeout=60_000)
            await page.goto(url)
            await page.get_by_role("button", name="Attack", exact=True).last.click()
            await page.get_by_role("button", name=re.compile("^Raider")).first.click()
            card = page.locator("article", has_text=re.compile(r"(Vex|Mara) (fires|misses|hits)"))
            await expect(card.first).to_contain_text("vs evasion")
    finally:
        process.send_signal(signal.SIGINT)
        await process.communicate()
    assert process.returncode == 0
