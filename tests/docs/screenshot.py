"""Takes the README's picture: a turn of the sandbox's ambush, beside its tracker and map."""

import asyncio
import io
from pathlib import Path

from PIL import Image

from bot.host.sandbox import sandbox
from rules.systems import get_system
from tests.bot.browser import chromium

PICTURE = Path(__file__).parents[2] / "docs" / "fight.png"
WORDS = "She dives behind the crates and *empties the cell*."
WIDTH, SCALE, MARGIN = 420, 2, 10


async def take():
    """Real dice, so it takes fights until Vex opens with a hit and another player is next."""
    async with sandbox(get_system("delta"), scene="ambush") as preview:
        channel, player = preview.channel, preview.viewers[0]
        attack = await player.slash(channel, "attack", target="Raider 1", to="c3", say=WORDS)
        card = attack.response
        if not card.embeds or "Vex fires" not in card.embeds[0].description:
            return False
        *_, before, prompt = channel.history()
        if before.id != card.id:
            return False
        tracker = next(message for message in channel.history() if message.pinned)
        await preview.refresh()
        async with chromium(WIDTH, 4000, device_scale_factor=SCALE) as page:
            await page.goto(preview.url)
            await page.wait_for_timeout(3000)
            columns = [await _shot(page, card, prompt), await _shot(page, tracker, tracker)]
    size = len(columns) * WIDTH * SCALE, max(column.height for column in columns)
    picture = Image.new("RGB", size, columns[0].getpixel((0, columns[0].height - 1)))
    for place, column in enumerate(columns):
        picture.paste(column, (place * WIDTH * SCALE, 0))
    picture.quantize(method=Image.Quantize.FASTOCTREE).save(PICTURE, optimize=True)
    return True


async def _shot(page, first, last):
    top = await page.locator(f'article[data-message-id="{first.id}"]').bounding_box()
    end = await page.locator(f'article[data-message-id="{last.id}"]').bounding_box()
    height = end["y"] + end["height"] - top["y"] + 2 * MARGIN
    clip = {"x": 0, "y": top["y"] - MARGIN, "width": WIDTH, "height": height}
    return Image.open(io.BytesIO(await page.screenshot(clip=clip))).convert("RGB")


if __name__ == "__main__":
    while not asyncio.run(take()):
        pass
