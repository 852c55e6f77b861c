import pytest

from tests.bot.process.launcher import Launcher


@pytest.fixture
async def launcher(discord, tmp_path):
    """Its directory is empty. Ask for `database_file` too, and the first start is quicker."""
    async with Launcher(discord, tmp_path) as launcher:
        yield launcher
    for process in launcher.processes:
        print(process.output)
