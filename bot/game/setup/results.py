"""What a fight came to, and carrying that over to its players' sheets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.entries import Kept
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.meta import Condition, Entered
from bot.game.fight.transaction import FightTransaction
from bot.game.library import collection
from bot.records import Identity, Record
from bot.store.records import Label
from rules.text.errors import RuleError
from rules.text.names import fold
from rules.text.stats import merge_stats


@dataclass(frozen=True)
class CharacterResult:
    user_id: int
    sheet_id: int | None
    final: Condition
    entered: Entered | None
    """Set if it is one of a campaign's party."""


@dataclass(frozen=True)
class FightResult:
    winner: str | None
    rounds: int
    characters: list[CharacterResult]
    """The players', whether or not they stayed to the end."""


def result_of(loaded: LoadedFight) -> FightResult:
    fight, meta = loaded.fight, loaded.meta
    present = {id_: loaded.condition(one) for id_, one in fight.combatants.items()}
    characters = [
        CharacterResult(user_id, meta.sheets.get(id_), final, meta.party.get(id_))
        for id_, final in (meta.departed | present).items()
        if final and (user_id := loaded.user_in(final.seat))
    ]
    winner = next(iter(fight.standing_sides()), None) if fight.decided else None
    return FightResult(winner, fight.round, characters)


async def carry_over(tx: FightTransaction, result: FightResult) -> tuple[list[Kept], list[str]]:
    """Apply each character's change to its player's sheet. Also says what was kept for whom."""
    kept, lines = [], []
    for character in result.characters:
        if character.final.wounds_taken or character.final.dead:
            try:
                one, words = await _keep(tx, character)
                kept.append(one)
            except RuleError as error:
                words = f"nothing is kept. {error}"
            lines.append(f"{character.final.name}: {words}")
    return kept, ["Carried over to sheets:", *lines] if lines else ["No damage to carry over"]


async def take_back(tx: FightTransaction, kept: Sequence[Kept]) -> None:
    """Reverse a carry-over, and leave whatever else has changed on those sheets since."""
    for one in reversed(kept):
        for record in await tx.store.records.read([one.sheet_id]):
            dead = {"dead": "default"} if one.died else {}
            sheet = tx.fight.system.sheet_model.parse(record.stats)
            wounds = _wounds(max(0, sheet.wounds - one.wounds))
            stats = merge_stats(record.stats, wounds | dead)
            await tx.store.records.replace(one.sheet_id, record.model_copy(update={"stats": stats}))


async def _keep(tx: FightTransaction, character: CharacterResult) -> tuple[Kept, str]:
    final, label = character.final, await _sheet_of(tx, character)
    if label:
        record = await tx.store.records.one(label.id)
    elif character.sheet_id:
        raise RuleError("Its sheet is gone, or is another player's.")
    else:
        new = Record(kind="character", name=final.name, system=tx.row.system, stats=final.stats)
        owner = replace(tx.call, user_id=character.user_id)
        label, record = await collection.add(tx.store, owner, new)
    sheet = tx.fight.system.sheet_model.parse(record.stats)
    wounds = min(max(0, sheet.wounds + final.wounds_taken), sheet.max_hp)
    stats = merge_stats(record.stats, _wounds(wounds) | ({"dead": "yes"} if final.dead else {}))
    await tx.store.records.replace(label.id, record.model_copy(update={"stats": stats}))
    change = wounds - sheet.wounds
    words = f"{abs(change)} {'damage' if change >= 0 else 'healed'}, so starts its next fight at "
    words += f"{max(1, sheet.max_hp - wounds)}/{sheet.max_hp} HP"
    if final.hidden:
        words = "its wounds are kept"
    where = "" if character.sheet_id else f", on its player's sheet {label.name}"
    kept = Kept(sheet_id=label.id, wounds=change, died=final.dead)
    return kept, ("dead" if final.dead else words) + where


async def _sheet_of(tx: FightTransaction, character: CharacterResult) -> Label | None:
    """The one that it was copied from, or else one of its name, which may have been made since."""
    named: Identity = "character", tx.row.system, fold(character.final.name)
    return await tx.store.records.own_label(
        tx.row.guild_id, character.user_id, character.sheet_id or 0, named
    )


def _wounds(amount: int) -> dict[str, str]:
    return {"wounds": str(amount or "default")}
