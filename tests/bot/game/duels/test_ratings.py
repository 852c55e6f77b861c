"""Ways up the ladder that must not work."""

from bot.game.duels.ratings import Showing, standings

VEX, MARA, KIT = (1, 10, "Vex"), (2, 20, "Mara"), (3, 30, "Kit")


def ratings(*duels):
    """Each duel is its winner and its loser."""
    showings = [
        Showing(number, *who, outcome)
        for number, pair in enumerate(duels)
        for who, outcome in zip(pair, ("win", "loss"), strict=True)
    ]
    return {one.name: one.rating for one in standings(showings)}


ONE_WIN = ratings((VEX, MARA))["Vex"]


def test_beating_different_members_is_a_way_up():
    assert ratings((VEX, MARA), (VEX, KIT))["Vex"] > ONE_WIN > 1500


def test_repeating_an_opponent_is_not_even_if_they_bring_new_sheets_or_trade_wins():
    assert ratings(*[(VEX, MARA)] * 20)["Vex"] == ONE_WIN
    assert ratings(*((VEX, (2, n, f"Dummy {n}")) for n in range(20, 40)))["Vex"] == ONE_WIN
    for rounds in range(1, 20):
        traded = ratings(*[(VEX, MARA), (MARA, VEX)] * rounds, (VEX, MARA))
        assert max(traded.values()) <= ONE_WIN


def test_losing_with_a_spare_character_does_not_renew_an_opponent():
    spare = (1, 11, "Spare")
    assert ratings(*[(VEX, MARA), (MARA, spare)] * 5)["Vex"] == ONE_WIN


def test_renaming_or_remaking_a_sheet_sheds_no_loss():
    honest = ratings((MARA, VEX), (VEX, KIT))["Vex"]
    for again in ((1, 10, "Nova"), (1, 11, "Vex"), (1, 11, "Nova"), (1, None, "Juno")):
        assert ratings((MARA, VEX), (again, KIT))[again[2]] == honest < ONE_WIN
