"""A real browser, at the width of a phone."""

import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright

PROGRAM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)


@asynccontextmanager
async def chromium(width=380, height=800, **options):
    if not PROGRAM:
        pytest.skip("there is no Chromium on PATH")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=PROGRAM)
        try:
            yield await browser.new_page(viewport={"width": width, "height": height}, **options)
        finally:
            await browser.close()
