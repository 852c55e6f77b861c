"""What /gm add says of where a combatant's stats came from."""


async def test_an_unknown_name_with_no_stats_is_said_to_get_the_defaults(club):
    await club.do(club.gm, "fight start")
    for options in ({}, {"count": 2}, {"reserve": True}, {"player": club.ana}):
        assert "starts from the defaults" in await club.do(club.gm, "gm add", name="Qux", **options)
    for options in ({"name": "Zyx", "stats": "hp=9"}, {"name": "Raider"}):
        assert "defaults" not in await club.do(club.gm, "gm add", **options)
