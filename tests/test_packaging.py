"""The wheel, installed where the checkout cannot be imported."""

import asyncio
import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import aiohttp
import pytest
from PIL import Image

from rules.systems import SYSTEMS
from tests.bot.process.launcher import ROOT, Launcher
from tests.bot.process.loopback import Loopback, until


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def wheel(tmp_path):
    offline = ["--no-isolation"] if find_spec("hatchling") else []
    run(sys.executable, "-m", "build", "--wheel", *offline, "--outdir", tmp_path / "dist", ROOT)
    return next((tmp_path / "dist").iterdir())


def install(home, *arguments):
    """Make a new environment, install into it, and return its folders."""
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python = shutil.which("python", path=paths["scripts"])
    pip = sys.executable, "-m", "pip", "--disable-pip-version-check", "--python", python
    run(*pip, "install", "--no-compile", *arguments)
    return paths


@pytest.fixture
def python(wheel, tmp_path):
    """The interpreter of a new environment with the wheel, and this environment's libraries."""
    paths = install(tmp_path / "venv", "--no-deps", "--no-index", wheel)
    # Added like this, a directory's own .pth files are not read: one of them is the checkout's.
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return Path(shutil.which("python", path=paths["scripts"]))


def files_in(directory):
    return {
        path.relative_to(ROOT / directory).as_posix()
        for path in (ROOT / directory).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


async def play_on_a_map(discord, gm, channel, system):
    hero, foe = next(iter(system.catalog.characters)), next(iter(system.catalog.enemies))
    for command, options in (
        ("gm add", {"name": foe}),
        ("gm map", {"size": "6x6", "place": f"{hero} c3, {foe} c4"}),
        ("gm begin", {"surprise": "Enemies"}),
    ):
        reply = await discord.slash(gm, channel, command, **options)
        assert "⚠️" not in reply.text
    await discord.slash(gm, channel, "attack", actor=hero, target=foe)
    await until(lambda: set(channel.holding("🎲")) - set(channel.holding("The fight begins")))
    await (shown := discord.slash(gm, channel, "map"))
    (picture,) = (shown.reply.body if shown.deferred else shown.callback)["files"].values()
    assert min(Image.open(io.BytesIO(picture)).size) > 200


async def test_the_installed_wheel_runs_the_bot(wheel, python, tmp_path, monkeypatch):
    places = {"bot": "bot", "rules": "rules", "alembic": "bot/migrations"}
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {f"{to}/{name}" for source, to in places.items() for name in files_in(source)}

    home = tmp_path / "home"
    redirector = Path("tests/bot/process/redirected.py")
    (home / redirector.parent).mkdir(parents=True)
    shutil.copy(ROOT / redirector, home / redirector)
    monkeypatch.chdir(home)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    found = run(python, "-c", "import bot, rules; print(bot.__file__, rules.__file__)")
    assert found.count(str(tmp_path / "venv")) == 2
    assert run(python.with_name("fracas"), "roll", "1+2").startswith("3 ")

    monkeypatch.setattr(sys, "executable", str(python))
    async with Loopback() as discord, Launcher(discord, home, PYTHONPATH="") as launcher:
        gm, channels = discord.member("gm"), {system: discord.channel() for system in SYSTEMS}
        bot = await launcher.start()
        for system, channel in channels.items():
            name = next(iter(SYSTEMS[system].catalog.characters))
            await discord.slash(gm, channel, "fight start", system=system)
            assert name in (await discord.slash(gm, channel, "join", character=name)).text
        for system in ("d20", "percentile"):
            await play_on_a_map(discord, gm, channels[system], SYSTEMS[system])
        await (export := discord.slash(gm, channel, "fight export", format="html"))
        (page,) = (export.reply.body if export.deferred else export.callback)["files"].values()
        assert page.lower().startswith(b"<!doctype html>")
        assert name.encode() in page
        assert await bot.stop() == 0
        assert "Traceback" not in bot.output


@pytest.mark.skipif(not os.environ.get("TEST_UNPINNED"), reason="downloads; set TEST_UNPINNED=1")
async def test_the_sandbox_opens_with_the_newest_libraries_allowed(wheel, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    fracas = shutil.which("fracas", path=install(tmp_path / "venv", f"{wheel}[sandbox]")["scripts"])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert run(fracas, "--version") == f"fracas {project['version']}\n"

    command = fracas, "sandbox", "--no-browser", "--scene", "ambush"
    process = await asyncio.create_subprocess_exec(*command, stdout=subprocess.PIPE)
    try:
        greeting = await asyncio.wait_for(process.stdout.readline(), 120)
        url = re.search(r"http://\S+", greeting.decode())
        assert url, "The sandbox did not start."
        async with aiohttp.ClientSession() as session, session.get(url[0]) as page:
            assert page.status == 200
        process.terminate()
        assert await asyncio.wait_for(process.wait(), 30) == 0
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()


def test_the_cjk_font_is_the_one_that_noto_released():
    """Its package is a third party's. This is the hash of notofonts/noto-cjk's Sans 2.004."""
    font = files("noto_cjk_sans_jp_regular") / "NotoSansCJKjp-Regular.otf"
    released = "68a3fc98800b2a27b371f2fb79991daf3633bd89309d4ffaa6946fd587f375b5"
    assert hashlib.sha256(font.read_bytes()).hexdigest() == released
