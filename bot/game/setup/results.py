"""What a fight came to, and carrying that over to its players' sheets."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.entries import Kept
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.meta import Condition, Entered
from bot.game.fight.transaction import FightTransaction
from bot.game.library import collection
from bot.records import Identity, Record
from bot.store.errors import DamagedRowError
from bot.store.queries.records import Label
from rules.text.errors import RuleError
from rules.text.names import fold
from rules.text.stats import merge_stats

_GONE = "Its sheet is gone, or is another player's."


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
    changed = [one for one in result.characters if one.final.wounds_taken or one.final.dead]
    if not changed:
        return [], ["No damage to carry over"]
    # The writer is held meanwhile, so all sheets are read at once, and written at once.
    labels, refusals = await _sheets_of(tx, changed), {}
    new = {
        _name_of(tx, one): Record(
            kind="character", name=one.final.name, system=tx.row.system, stats=one.final.stats
        )
        for one, label in zip(changed, labels, strict=True)
        if not (label or one.sheet_id)
    }
    if new:
        sheets = [(owner, record) for (owner, _), record in new.items()]
        refusals = await collection.add_played(tx.store, tx.call, tx.fight.system, sheets)
        labels = await _sheets_of(tx, changed)
    records = await tx.store.records.by_id([label.id for label in labels if label])
    kept, lines = [], ["Carried over to sheets:"]
    for character, label in zip(changed, labels, strict=True):
        try:
            if not label:
                raise RuleError(refusals.get(_name_of(tx, character), _GONE))
            one, words = _keep(tx, character, label, records)
            kept.append(one)
        except RuleError as error:
            words = f"nothing is kept. {error}"
        lines.append(f"{character.final.name}: {words}")
    await tx.store.records.replace_all({one.sheet_id: records[one.sheet_id] for one in kept})
    return kept, lines


async def take_back(tx: FightTransaction, kept: Sequence[Kept]) -> None:
    """Reverse a carry-over, and leave whatever else has changed on those sheets since."""
    records = await tx.store.records.by_id([one.sheet_id for one in kept])
    for one in reversed(kept):
        if record := records.get(one.sheet_id):
            dead = {"dead": "default"} if one.died else {}
            sheet = tx.fight.system.sheet_model.parse(record.stats)
            wounds = _wounds(max(0, sheet.wounds - one.wounds))
            stats = merge_stats(record.stats, wounds | dead)
            records[one.sheet_id] = record.model_copy(update={"stats": stats})
    await tx.store.records.replace_all(records)


def _keep(
    tx: FightTransaction, character: CharacterResult, label: Label, records: dict[int, Record]
) -> tuple[Kept, str]:
    """Changes its sheet among `records`."""
    if not (record := records.get(label.id)):
        raise DamagedRowError("its body cannot be read")
    final, sheet = character.final, tx.fight.system.sheet_model.parse(record.stats)
    wounds = min(max(0, sheet.wounds + final.wounds_taken), sheet.max_hp)
    stats = merge_stats(record.stats, _wounds(wounds) | ({"dead": "yes"} if final.dead else {}))
    records[label.id] = record.model_copy(update={"stats": stats})
    change = wounds - sheet.wounds
    words = f"{abs(change)} {'damage' if change >= 0 else 'healed'}, so starts its next fight at "
    words += f"{max(1, sheet.max_hp - wounds)}/{sheet.max_hp} HP"
    if final.hidden:
        words = "its wounds are kept"
    where = "" if character.sheet_id else f", on its player's sheet {label.name}"
    kept = Kept(sheet_id=label.id, wounds=change, died=final.dead)
    return kept, ("dead" if final.dead else words) + where


async def _sheets_of(tx: FightTransaction, ones: Sequence[CharacterResult]) -> list[Label | None]:
    """The one that each was copied from, or else one of its name, which may be newer."""
    names = [_name_of(tx, one) for one in ones]
    found = await tx.store.records.find(
        tx.row.guild_id,
        [one.sheet_id for one in ones if one.sheet_id],
        {owner for owner, _ in names},
        [identity for _, identity in names],
    )
    by_id = {(label.owner_id, label.id): label for label in found}
    by_name = {(label.owner_id, collection.identity(label)): label for label in found}
    return [
        by_id.get((one.user_id, one.sheet_id or 0)) or by_name.get(name)
        for one, name in zip(ones, names, strict=True)
    ]


def _name_of(tx: FightTransaction, character: CharacterResult) -> tuple[int, Identity]:
    return character.user_id, ("character", tx.row.system, fold(character.final.name))


def _wounds(amount: int) -> dict[str, str]:
    return {"wounds": str(amount or "default")}
