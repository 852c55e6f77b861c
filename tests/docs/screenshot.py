"""Takes the README's picture: a turn in the sandbox, at the width of a phone."""

import asyncio
from pathlib import Path

from bot.host.sandbox import sandbox
from rules.systems import get_system
from tests.bot.browser import chromium

PICTURE = Path(__file__).parents[2] / "docs" / "fight.png"
WORDS = "She leans out from the crates and *empties the cell*."


async def take():
    """Real dice, so it takes fights until one opens with a hit and goes on to the next player."""
    async with sandbox(get_system("delta")) as preview:
        channel, player = preview.channel, preview.viewers[0]
        card = (await player.slash(channel, "attack", target="Raider", say=WORDS)).response
        if "fires" not in card.embeds[0].description or "Down" in card.embeds[0].description:
            return False
        if channel.history()[-2].id != card.id:
            return False
        async with chromium(440, 3200, device_scale_factor=2) as page:
            await page.goto(preview.url)
            first = page.locator(f'article[data-message-id="{card.id}"]')
            await first.wait_for()
            await page.wait_for_timeout(1500)
            top = await first.bounding_box()
            last = await page.locator("article.channel-message").last.bounding_box()
            height = last["y"] + last["height"] - top["y"] + 14
            clip = {"x": 0, "y": top["y"] - 12, "width": 440, "height": height}
            await page.screenshot(path=PICTURE, clip=clip)
        return True


if __name__ == "__main__":
    while not asyncio.run(take()):
        pass
