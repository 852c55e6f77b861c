"""Drawing a 20x20 map with 12 tokens in the worker: `python -m tests.benchmarks.maps`.

The time is from asking the running worker to having the JPEG, and the tokens move each time.
After the first, fonts, portraits and the scaled background are cached.
The baseline is Pillow saving a blank picture of the same size as a PNG.
"""

import asyncio
import sys
import time
from io import BytesIO
from random import Random
from statistics import median

from PIL import Image

from bot.render.maps.scenes import scene_of
from bot.worker import Worker, maps, uploads
from rules.engine.dice import RandomDice
from rules.engine.step import step
from rules.map_view import view_map
from rules.model.actions import Add, Begin, LayMap
from rules.systems import SYSTEMS
from rules.view import PUBLIC
from tests.benchmarks.rig import verdict

RUNS, MOST_MS, MOST_KB = 30, 50, 300
FACES = [f"image-{number:016x}" for number in range(6)]


def photograph(size, use, seed):
    """Blotches of color, which compress about as badly as a photograph."""
    small = size[0] // 8, size[1] // 8
    noise = Image.frombytes("RGB", small, Random(seed).randbytes(3 * small[0] * small[1]))
    noise.resize(size).save(file := BytesIO(), "jpeg")
    return uploads.shrink(file.getvalue(), use)


def views():
    fight, dice = SYSTEMS["delta"].new_fight(), RandomDice(Random(0))
    for action in (
        *(Add(f"Hero {n}", {"portrait": key}, 1, "Players") for n, key in enumerate(FACES)),
        Add("Raider", {}, 6, "Enemies"),
        LayMap("20x20", "c5-p5 h9-h17 m12-s12", "d8 e8 k3 r15-r18", background="ground"),
        Begin(),
    ):
        fight, _ = step(fight, action, dice)
    for run in range(RUNS):
        fight, _ = step(fight, LayMap(place=f"Raider 1 a{run % 18 + 2}"), dice)
        yield view_map(fight, PUBLIC)


async def main():
    worker, passed = Worker(), True
    pictures = {key: photograph((400, 400), "portrait", key) for key in FACES}
    pictures["ground"] = photograph((2000, 2000), "background", 0)
    for label, images, whole in (
        ("Cropped, with initials", {}, False),
        ("Whole, with initials", {}, True),
        ("Whole, with a background and 6 portraits", pictures, True),
    ):
        times = []
        for view in views():
            began = time.perf_counter()
            drawn = await worker.run(0, maps.draw, scene_of(view, whole=whole), images)
            times.append(1000 * (time.perf_counter() - began))
        ms, kb = median(times), len(drawn) / 1000
        figures = f"{label}: median {ms:.0f} ms (first {times[0]:.0f}), {kb:.0f} kB"
        passed &= verdict(
            f"{figures}; under {MOST_MS} ms, {MOST_KB} kB", ms < MOST_MS and kb < MOST_KB
        )
    await worker.close()
    blank, began = Image.new("RGB", Image.open(BytesIO(drawn)).size), time.perf_counter()
    blank.save(BytesIO(), "png")
    print(f"Baseline, a blank PNG: {1000 * (time.perf_counter() - began):.0f} ms")
    return passed


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
