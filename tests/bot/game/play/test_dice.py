"""Free dice, odds, simulation, and dice that anyone can check."""

import json
import re

import pytest
from typer.testing import CliRunner

from bot.host.cli import app
from tests.rules.play import WITH_ATTACKS

PNG = b"\x89PNG"


async def test_a_roll_says_how_it_was_read(club):
    card = await club.do(club.ana, "roll", dice="4D6k3 + 2 # strength")
    assert not card.private
    total = int(re.search(r"strength: (\d+)", card.text)[1])
    kept = re.search(r"\((\d), (\d), (\d); dropped", card.text).groups()
    assert total == sum(map(int, kept)) + 2
    assert "Read as 4d6kh3 + 2" in card
    assert (await club.do(club.ana, "roll", dice="d20", to="me")).private
    assert "1,000" in await club.refusal(club.ana, "roll", dice="1001d6")


async def test_the_largest_roll_keeps_every_total_and_all_its_working(club):
    card = await club.do(club.ana, "roll", dice="100x 10d1000")
    assert len(card.text.splitlines()[0].split(",")) == 100
    assert (await club.download(card)).decode().count("10d1000 (") == 100


async def test_a_saved_roll_is_its_members_own(club):
    await club.do(club.ana, "rolls save", name="Fireball", dice="8d1")
    assert "🎲 10" in await club.do(club.ana, "roll", dice="fireball + 2")
    assert await club.suggest(club.ana, "roll", "dice", "fi") == ["fi", "fireball"]
    assert "fireball: 8d1" in await club.do(club.ana, "rolls list")
    replacing = await club.do(club.ana, "rolls save", name="FIREBALL", dice="9d1")
    assert "replaced what fireball was before: 8d1" in replacing
    assert "replaced" not in await club.do(club.ana, "rolls save", name="fireball", dice="9d1")
    await club.refusal(club.ben, "roll", dice="fireball")
    await club.refusal(club.ana, "rolls save", name="loop", dice="loop + 1")
    await club.do(club.ana, "rolls forget", name="FIREBALL")
    await club.refusal(club.ana, "roll", dice="fireball")


async def test_a_roll_for_the_gm_is_seen_by_the_gm_and_the_roller(club):
    await club.duel()
    assert "4242" in await club.do(club.ana, "roll", dice="d1+4241", to="gm")
    stub = club.last("for the GM")
    for member, sees in ((club.gm, True), (club.ana, True), (club.ben, False)):
        export = await club.do(member, "fight export", secrets=True)
        assert (b"4242" in await club.download(export)) is sees
        assert ("4242" in await club.press(member, stub, "Details")) is sees
        assert ("4242" in await club.do(member, "fight log")) is sees
    assert "4242" not in stub


async def test_odds_in_every_system_and_in_a_fight(club):
    for system in WITH_ATTACKS.values():
        attacker, defender = (
            next(iter(s)) for s in (system.catalog.characters, system.catalog.enemies)
        )
        odds = await club.do(
            club.ana, "odds", system=system.id, attacker=attacker, defender=defender
        )
        assert odds.private
        assert "Chance to drop" in odds
        assert (await club.download(odds)).startswith(PNG)

    await club.duel(enemy="hp=1 evasion=-9")
    typical = await club.do(club.ana, "odds", target="Ogre")
    guessed = await club.do(
        club.ana, "odds", target="Ogre", defender="hp=1 evasion=-9 armor=default"
    )
    real = await club.do(club.gm, "odds", target="Ogre", actor="Vex")
    assert "These are guesses" in typical
    assert "These are guesses" not in real
    chances = [re.search(r"to hit: (\S+)", one.text)[1] for one in (typical, guessed, real)]
    assert chances[0] != chances[1] == chances[2]

    before = await club.dump()
    balance = await club.do(club.gm, "gm simulate", fights=50)
    assert balance.private
    assert "Players" in balance
    assert (await club.download(balance)).startswith(PNG)
    assert await club.dump() == before


@pytest.fixture
async def audit(club):
    await club.duel()
    await club.do(club.ana, "attack", target="Ogre")
    await club.undo()
    await club.do(club.ana, "attack", target="Ogre")
    await club.do(club.ben, "roll", dice="3d6!", to="gm")
    ended = await club.do(club.gm, "gm end")
    assert "/fight reveal" in await club.refusal(club.ana, "fight export", format="audit")
    warning = await club.press(club.gm, ended, "Reveal the dice")
    assert "hidden NPCs" in warning
    await club.press(club.gm, warning, "Reveal the secret")
    return json.loads(await club.download(await club.do(club.ana, "fight export", format="audit")))


def verify(tmp_path, audit):
    (tmp_path / "audit.json").write_text(json.dumps(audit))
    return CliRunner().invoke(app, ["verify", str(tmp_path / "audit.json")])


async def test_an_honest_export_verifies_against_what_was_posted(club, audit, tmp_path):
    result = verify(tmp_path, audit)
    assert result.exit_code == 0
    assert "of 9 entries (1 undone)" in result.output
    fingerprint, seal = result.output.splitlines()[-2:]
    assert fingerprint in club.posts()[0]
    assert seal in club.last("is over")


async def test_verify_names_what_was_altered_or_is_missing(audit, tmp_path):
    def tampered(change):
        copy = json.loads(json.dumps(audit))
        change(copy)
        result = verify(tmp_path, copy)
        assert result.exit_code == 1
        return result.output

    def fudge(copy):
        die = copy["entries"][5]["dice"][0]
        die[1] = die[1] % die[0] + 1

    assert "Entry #6 was altered: die 1, a d12" in tampered(fudge)
    assert "Entry #6 is missing" in tampered(lambda copy: copy["entries"].pop(5))
    assert "Entry #9 is missing" in tampered(lambda copy: copy["entries"].pop())
    assert "match the seal" in tampered(lambda copy: copy["entries"][5]["dice"].pop())
    assert "match the fingerprint" in tampered(lambda copy: copy.update(secret="0" * 64))
    assert "not an audit export" in str(verify(tmp_path, {"entries": []}).exception)
