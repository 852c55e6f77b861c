"""Nothing that a player can see or ask for holds a hidden NPC's sheet or exact HP."""

import json

SHEET = "hp=7331 attack=613 evasion=-419 shield=977 weapon=3x9+rifle, 7x853 armor=light"
SECRETS = ("7331", "613", "419", "977", "7x853", "3x9")


def leaks(text):
    return [secret for secret in SECRETS if secret in text]


async def test_a_hidden_npc_stays_hidden_everywhere(club):
    ana = club.ana
    await club.duel(enemy=SHEET)
    await club.do(club.ana, "attack", target="Ogre")
    await club.do(club.ben, "pass")
    assert (await club.do(club.gm, "attack", target="Mara", weapon="7x853", mod=-99)).private
    assert (await club.do(club.gm, "gm set", name="Ogre", stats="attack=613 heavy=419")).private
    assert (await club.do(club.gm, "gm hp", name="Ogre", amount="977")).private
    await club.undo()
    await club.wait()

    cards = [post for post in club.posts() if "Details" in post.buttons]
    seen = [
        *club.posts(),
        *[await club.press(ana, card, "Details") for card in cards],
        await club.do(ana, "status"),
        await club.do(ana, "status", name="Ogre"),
        await club.do(ana, "fight log"),
        await club.ask(ana, "attack", target="Vex", actor="Ogre", weapon="?"),
        await club.ask(ana, "orders", actor="Ogre"),
        await club.ask(ana, "odds", target="Vex", actor="Ogre"),
        await club.do(ana, "odds", target="Ogre"),
    ]
    fingerprint = club.last("fingerprint").text.split("fingerprint: ")[1].split()[0]

    def without_chance_digits(text):
        for noise in (fingerprint, *(str(m.id) for m in (club.gm, ana, club.ben))):
            text = text.replace(noise, "")
        return text

    assert not leaks(without_chance_digits(repr(seen)))
    assert await club.suggest(ana, "attack", "weapon", actor="Ogre") == []
    for file_format in ("markdown", "bbcode", "html", "json"):
        export = await club.do(ana, "fight export", format=file_format, secrets=True)
        assert not leaks(without_chance_digits((await club.download(export)).decode()))


async def test_the_gm_sees_it_all_and_can_reveal_it(club):
    await club.duel(enemy=SHEET)
    card = await club.do(club.ana, "attack", target="Ogre")
    assert "419" in await club.press(club.gm, card, "Details")
    assert "/7331 HP" in await club.do(club.gm, "status")
    assert "7x853" in await club.suggest(club.gm, "attack", "weapon", actor="Ogre")

    async def ratings(**options):
        export = await club.do(club.gm, "fight export", format="json", **options)
        return json.loads(await club.download(export))["entries"][5]["events"][0]["ratings"]

    assert await ratings() is None
    assert (await ratings(secrets=True))[1] == -419

    await club.do(club.gm, "gm set", name="Ogre", hidden=False)
    assert "/7331 HP" in await club.tracker()
    await club.do(club.gm, "gm set", name="Ogre", hidden=True)
    assert "7331" not in await club.tracker()
