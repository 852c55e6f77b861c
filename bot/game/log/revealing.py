"""Publishing an ended fight's secret, and the audit of its dice that this allows."""

from bot.entries import Ended
from bot.game.call import Call
from bot.game.fight.access import annotate_fight
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.rights import Right
from bot.game.fight.transaction import FightTransaction
from bot.game.log import audit
from bot.game.log.story import view_whole_entry
from rules.text.errors import RuleError


async def reveal(call: Call, fight_id: int) -> FightTransaction:
    call.require_can_post()
    async with annotate_fight(call, fight_id) as tx:
        require_revealable(call, tx)
        tx.note("reveal", *publish_secret(tx))
    return tx


def publish_secret(tx: FightTransaction) -> list[str]:
    """Mark the fight's secret as public, and return the lines that tell it."""
    tx.meta.revealed = True
    return [
        f"🔓 The dice of {tx.row.name} can now be checked",
        f"Secret: {tx.row.secret.hex()}",
        "Anyone can use /fight export with the audit format, and check it with fracas verify",
    ]


def require_revealable(call: Call, loaded: LoadedFight) -> None:
    loaded.rights.require(call, Right.REVEAL_DICE)
    if not loaded.row.ended_at:
        raise RuleError("The secret would give away rolls still to come. Use /gm end first.")
    if loaded.meta.revealed:
        raise RuleError("The secret is public already. /fight export has the audit format.")


def require_revealed(loaded: LoadedFight) -> None:
    if not loaded.meta.revealed:
        raise RuleError(
            "An audit needs the fight's secret. After the end, its GM can /fight reveal."
        )


async def dice_audit(
    call: Call, loaded: LoadedFight, first: int = 1, last: int | None = None
) -> audit.Audit:
    """Return a fight's audit, with all the sealed entries or with those from `first` to `last`."""
    require_revealed(loaded)
    async with call.read() as store:
        if not (end := await store.log.ending(loaded.row.id)):
            raise RuleError("This fight's seal is damaged or was never made, so it has no audit.")
        last = end.number - 1 if last is None else min(last, end.number - 1)
        entries = [
            audit.AuditEntry(
                number=entry.number,
                cause=entry.cause,
                dice=entry.dice,
                undone=bool(entry.undone_by),
                lines=(await view_whole_entry(store, loaded, entry)).lines(),
            )
            for entry in await store.log.between(loaded.row.id, first, last)
        ]
        hidden = await store.log.hidden_dice(loaded.row.id) if first == 1 else []
    assert isinstance(end.action, Ended)
    return audit.Audit(
        fight=loaded.row.name,
        **audit.header(loaded.row.secret, loaded.meta.restores, end.number - 1),
        seal=end.action.seal,
        hidden=[audit.AuditEntry(number=n, cause=cause, dice=dice) for n, cause, dice in hidden],
        entries=entries,
        rulebook=loaded.row.rulebook,
    )
