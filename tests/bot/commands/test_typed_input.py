"""Names, keywords, links and times, as people type them into commands."""

from datetime import UTC, datetime, timedelta

EMOJI, CHANNEL = "<:big_axe:123456789012345678>", "<#123456789012345678>"
URL = "https://example.com/wiki/Big_axe_(tool)?a=1&b=2#top"


async def test_links_reach_the_card_whole(club):
    words = f"{EMOJI} see {URL}, in {CHANNEL}"
    whole = f"{EMOJI} see <{URL}>, in {CHANNEL}"
    await club.do(club.gm, "fight start")
    await club.do(club.gm, "gm add", name=f"{EMOJI}Vex", player=club.ana)
    await club.do(club.gm, "gm add", name=f"{EMOJI} Orc", count=2, stats="hp=999")
    await club.do(club.gm, "gm begin")
    while await club.up() != [f"{EMOJI}Vex"]:
        await club.do(club.gm, "gm next")
    targets = await club.press(club.ana, club.last("Attack"), "Attack")
    assert any(label.startswith(":big_axe: Orc 1") for label in targets.buttons)
    card = await club.do(club.ana, "attack", actor="vex", target="orc 1", say=words)
    assert whole in card.markdown
    assert f"{EMOJI}Vex" in card.markdown
    assert whole in (await club.do(club.ana, "roll", dice=f"1d20 {words}")).markdown


async def test_a_date_is_read_in_the_worker(club):
    tomorrow = datetime.fromtimestamp(club.now, UTC) + timedelta(days=1)
    nine = int(tomorrow.replace(hour=9, minute=0, second=0).timestamp())
    assert f"<t:{nine}:f>" in await club.do(club.ana, "away", until="Tomorrow 9am UTC")
    assert "not a clear date" in await club.refusal(club.ana, "away", until="5/1")


async def test_names_need_no_accents_and_keywords_take_any_case(club):
    stats = "hp=40 weapon.Épée=1x1 weapon=fleau ammo.Fleau=5 item.Thé=1"
    await club.do(club.ana, "library gear", name="Fléau", stats="weapon=1x2")
    await club.do(club.ana, "sheet create", name="Zoë", stats=stats)
    await club.do(club.ana, "rolls save", name="Dégâts", dice="3d1")
    await club.do(club.gm, "library npc", name="Jötunn", stats="hp=777")
    await club.do(club.gm, "fight start", name="Café", turns="open")
    await club.do(club.ana, "join", character="zoe")
    await club.do(club.gm, "gm add", name="jotunn")
    await club.do(club.gm, "gm begin")
    assert "777" in await club.do(club.gm, "status", name="JOTUNN")
    assert await club.suggest(club.ana, "attack", "target", "jot") != []
    card = await club.do(club.ana, "attack", target="jotunn", weapon="fleau")
    assert "Fléau" in card
    await club.do(club.gm, "gm effect", name="zoe", effect="Gelé")
    await club.do(club.gm, "gm set", name="zoe", stats="item.the=3 HP=Default")
    zoe = (await club.loaded()).fight.named("Zoë")
    assert (zoe.stats["item.Thé"], "hp" in zoe.stats) == ("3", False)
    await club.do(club.ana, "orders", set="missed=PASS")
    await club.do(club.ana, "orders", set="Missed=DEFAULT")
    assert "🎲 3" in await club.do(club.ana, "roll", dice="degats")
    assert "Zoë" in await club.do(club.ana, "sheet show", name="zoe")
    assert "Zoë" in await club.do(club.ana, "fight log", fight="cafe")
