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
    while club.ana.mention not in club.last("Attack").markdown:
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
