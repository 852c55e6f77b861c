"""The wheel, installed where the checkout cannot be imported, with this environment's libraries."""

import io
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.util import find_spec
from pathlib import Path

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


@pytest.fixture
def python(wheel, tmp_path):
    """The interpreter of a new environment that holds the wheel."""
    home = tmp_path / "venv"
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python = shutil.which("python", path=paths["scripts"])
    pip = sys.executable, "-m", "pip", "--disable-pip-version-check", "--python", python
    run(*pip, "install", "--no-deps", "--no-index", wheel)
    # Added like this, a directory's own .pth files are not read: one of them is the checkout's.
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return Path(python)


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
