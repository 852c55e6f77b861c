"""Starting, failing to start, and what the log may hold."""

import pytest

from tests.bot.process.loopback import until
from tests.bot.process.scene import Scene, query


async def test_a_first_start_serves_with_no_heavy_import_and_stops_cleanly(discord, launcher):
    gm, channel = discord.member("gm"), discord.channel()
    bot = await launcher.start(PYTHONPROFILEIMPORTTIME=1)
    card = await discord.slash(gm, channel, "fight start", name="Dock Nine")
    assert "Dock Nine" in card.text
    await until(lambda: channel.holding("as of #"))
    assert await bot.stop() == 0
    assert "Invite the bot" in bot.output
    assert "sqlalchemy" in bot.output
    libraries = ("alembic", "PIL", "jinja2", "markdown_it", "openpyxl", "typer", "pyvips", "xlrd")
    for unwanted in ("Traceback", *libraries):
        assert unwanted not in bot.output


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"DISCORD_TOKEN": "not-the-right-one"}, "Discord refused DISCORD_TOKEN"),
        ({"DATABASE_URL": "sqlite:///fracas.db/inside-a-file.db"}, "inside-a-file.db"),
    ],
)
@pytest.mark.usefixtures("database_file")
async def test_a_bad_setting_gets_one_clear_line(discord, launcher, setting, words):
    bot = await launcher.fracas("run", **setting)
    assert await bot.exited() != 0
    (line,) = bot.output.splitlines()
    assert words in line
    assert "not-the-right-one" not in line
    assert not discord.gateway.identifies


@pytest.mark.usefixtures("database_file")
async def test_the_fullest_log_holds_no_token_and_no_secret(discord, launcher):
    bot = await launcher.start(LOG_LEVEL="DEBUG")
    scene = await Scene.begin(discord)
    ((secret,),) = query(launcher.database, "SELECT secret FROM fights")
    discord.fault("/callback", 404, code=10062, times=1)
    scene.attack()
    await until(scene.cards)
    # The one statement that carries a secret fails, and then a fight cannot be read.
    jam = "CREATE TRIGGER jam BEFORE INSERT ON fights BEGIN SELECT RAISE(ABORT, 'jammed'); END"
    query(launcher.database, jam)
    jammed = await discord.slash(scene.gm, discord.channel(), "fight start")
    query(launcher.database, "UPDATE fights SET state = '{}'")
    broken = await scene.attack()
    await bot.stop()

    assert f"Reference {jammed.text.split()[-1]}" in bot.output
    assert "set aside" in broken.text
    assert "set aside" in bot.output
    for hidden in (discord.token, "interaction-token", secret.hex(), repr(secret)[2:-1], "\\x"):
        assert hidden not in bot.output
