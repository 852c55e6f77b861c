"""A rulebook's reactions, features and abilities in autocomplete and help."""

from tests.bot.game.play.books import add_book


async def test_autocomplete_has_the_actors_own_abilities_and_no_hidden_ones(club):
    gm, ana = club.gm, club.ana
    await add_book(club, "delta-talents")
    await club.do(gm, "fight start", system="delta-plus")
    await club.do(gm, "gm add", name="Vex", stats="ability.Frost=blast 1d6", player=ana)
    await club.do(gm, "gm add", name="Stalker")
    await club.do(gm, "gm begin")
    for command in ("act", "odds"):
        own = await club.suggest(ana, command, "action")
        assert "frost" in own
        assert not {"plasma_burst", "blast", "duck"} & {*own}
        assert "plasma_burst" in await club.suggest(gm, command, "action", actor="Stalker")
        assert "plasma_burst" not in await club.suggest(ana, command, "action", actor="Stalker")


async def test_help_lists_reactions_features_and_abilities(club):
    await add_book(club, "delta-talents")
    page = await club.do(club.ana, "help", topic="delta-plus")
    assert "`duck` when you are the target: spend a charge to halve a hit (costs 1 charges)" in page
    assert "Regeneration (2): grants regenerate" in page
    assert "Fireproof: is immune to burning" in page
    assert "Plasma burst: blast 3d6" in page
