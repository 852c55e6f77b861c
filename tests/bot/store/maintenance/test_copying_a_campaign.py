from bot.store.database import Database
from bot.store.maintenance.copying import copy
from tests.bot.game.campaigns.test_campaigns import begin, party, story
from tests.bot.game.test_restore import erase


async def test_a_campaign_is_copied_to_postgresql_and_goes_on_there(club, postgres_url):
    await begin(club)
    await club.do(club.gm, "fight start")
    await club.do(club.gm, "gm hp", name="Vex", amount="-7")
    await club.close()
    source, target = Database(club.url), Database(postgres_url)
    await copy(source, target)
    await source.close()
    await target.close()
    club.url = postgres_url
    await club.restart()
    await club.do(club.gm, "gm end")
    await club.do(club.ana, "do", what="Limps on", say="Ouch.")
    await club.do(club.gm, "campaign award", xp=2)
    assert "193/200 HP · 2 XP" in await party(club)
    assert "Ouch" in await story(club)
    await erase(club, club.ana)
    assert "Ouch" not in await story(club, club.gm)
