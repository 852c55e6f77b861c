"""Ways up the ladder that must not work."""

from itertools import pairwise
from random import Random

import pytest

from bot.game.duels.ratings import Ratings, Showing

VEX, MARA, KIT = (1, 10, "Vex"), (2, 20, "Mara"), (3, 30, "Kit")


def ratings(*duels):
    """Each duel is its winner and its loser."""
    showings = [
        Showing(number, *who, outcome)
        for number, pair in enumerate(duels)
        for who, outcome in zip(pair, ("win", "loss"), strict=True)
    ]
    return {one.name: one.rating for one in Ratings(showings).standings()}


ONE_WIN = ratings((VEX, MARA))["Vex"]


def test_beating_different_members_is_a_way_up():
    assert ratings((VEX, MARA), (VEX, KIT))["Vex"] > ONE_WIN > 1500


def test_five_wins_and_a_loss_rank_above_the_opponent():
    assert ratings(*[(VEX, MARA)] * 5, (MARA, VEX)) == {"Vex": 1540, "Mara": 1460}


def test_each_repeat_gains_less():
    climb = [1500, *(ratings(*[(VEX, MARA)] * wins)["Vex"] for wins in range(1, 7))]
    assert [after - before for before, after in pairwise(climb)] == [60, 20, 10, 6, 4, 3]


@pytest.mark.parametrize("seed", range(40))
def test_between_two_the_better_record_is_never_lower(seed):
    chance, duels = Random(seed), []
    bias = chance.random()
    for _ in range(60):
        duels.append((VEX, MARA) if chance.random() < bias else (MARA, VEX))
        lead, rated = duels.count((VEX, MARA)) - duels.count((MARA, VEX)), ratings(*duels)
        assert lead * (rated["Vex"] - rated["Mara"]) >= 0
        assert lead == 0 or next(iter(rated)) == ("Vex" if lead > 0 else "Mara")
        assert lead or rated["Vex"] == rated["Mara"] == 1500


@pytest.mark.parametrize("seed", range(40))
def test_among_many_a_win_never_costs_and_a_repeat_never_gains_more(seed):
    chance, ladder, gains = Random(seed), Ratings([]), {}
    characters = [(user, 10 * user + n, f"C{user}{n}") for user in range(1, 5) for n in (0, 1)]
    for number in range(150):
        winner = chance.choice(characters)
        loser = chance.choice([one for one in characters if one[0] != winner[0]])
        won, lost = ladder.add([Showing(number, *winner, "win"), Showing(number, *loser, "loss")])
        gain, earlier = won[1] - won[0], gains.setdefault((winner, loser[0]), [])
        assert gain >= 0 >= lost[1] - lost[0]
        assert all(gain <= one + 1 for one in earlier)  # Rounding may add a point.
        earlier.append(gain)


def test_one_member_is_worth_under_two_first_wins_whatever_sheets_either_brings():
    most = ratings(*[(VEX, MARA)] * 20)["Vex"]
    assert most - 1500 < 2 * (ONE_WIN - 1500)
    assert ratings(*((VEX, (2, n, f"Dummy {n}")) for n in range(20, 40)))["Vex"] == most
    assert ratings(*[(VEX, MARA), (MARA, (1, 11, "Spare"))] * 20)["Vex"] == most


def test_trading_wins_is_no_way_up():
    for rounds in range(1, 20):
        traded = ratings(*[(VEX, MARA), (MARA, VEX)] * rounds, (VEX, MARA))
        assert max(traded.values()) <= ONE_WIN


def test_renaming_or_remaking_a_sheet_sheds_no_loss():
    honest = ratings((MARA, VEX), (VEX, KIT))["Vex"]
    for again in ((1, 10, "Nova"), (1, 11, "Vex"), (1, 11, "Nova"), (1, None, "Juno")):
        assert ratings((MARA, VEX), (again, KIT))[again[2]] == honest < ONE_WIN
