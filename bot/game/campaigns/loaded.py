"""A stored campaign, loaded: its rules, its party, and which member plays whom."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Self

from bot.game.call import Call
from bot.game.campaigns.rights import rights_in
from bot.game.campaigns.stored import CampaignMeta, Character, CharacterBody
from bot.game.fight.participants import Identity
from bot.game.fight.rights import Right
from bot.game.systems import system_of
from bot.store.queries.campaigns import CampaignRow
from bot.store.unit import UnitOfWork
from rules.campaign.character import Ruleset
from rules.engine.system import System
from rules.text.errors import RuleError, listed
from rules.text.names import fold, look_up, look_up_all

_MENTION = re.compile(r"<@!?(\d+)>")


class LoadedCampaign:
    """A character whose row is damaged is left out, and damaged settings read as the defaults."""

    def __init__(self, row: CampaignRow, run_by: list[int], everyone: list[Character]) -> None:
        self.row, self.everyone = row, everyone
        self.meta = CampaignMeta()
        with suppress(ValueError):
            self.meta = CampaignMeta.model_validate(row.body)
        self.rights, self._seats = rights_in(run_by, [one.row.user_id for one in self.party])

    @classmethod
    async def load(cls, store: UnitOfWork, row: CampaignRow) -> Self:
        everyone = []
        for one in await store.campaigns.characters(row.id):
            with suppress(ValueError):
                everyone.append(Character(one, CharacterBody.model_validate(one.body)))
        return cls(row, await store.campaigns.run_by(row.id), everyone)

    @cached_property
    def system(self) -> System:
        return system_of(self.row)

    @property
    def rules(self) -> Ruleset:
        return Ruleset(self.system, self.meta.options)

    @property
    def party(self) -> list[Character]:
        return [one for one in self.everyone if not one.body.left]

    def character(self, id_: int) -> Character | None:
        return next((one for one in self.everyone if one.id == id_), None)

    def character_for(self, user_id: int, identity: Identity) -> Character | None:
        """Return the member's character that has this identity, even if it has left the party."""
        if identity.character_id:
            return self.character(identity.character_id)
        theirs = [one for one in self.everyone if one.row.user_id == user_id]
        named = [one for one in theirs if fold(one.name) == fold(identity.name)]
        copied = [one for one in theirs if one.body.sheet_id == (identity.sheet_id or -1)]
        return next(iter(named + copied), None)

    def own(self, user_id: int) -> list[Character]:
        return [one for one in self.party if one.row.user_id == user_id]

    def is_dead(self, one: Character) -> bool:
        return "dead" in one.state.stats and bool(
            self.system.sheet_model.parse(one.state.stats).dead
        )

    def require_alive(self, ones: Iterable[Character]) -> None:
        if dead := next(filter(self.is_dead, ones), None):
            raise RuleError(f"{dead.name} is dead. The GM can /campaign sheet with dead=no.")

    def may_play(self, call: Call, one: Character) -> bool:
        return self.rights.allows(call.user_id, Right.PLAY, self._seats.index(one.row.user_id))

    def named(self, typed: str) -> Character:
        names = {one.name: one for one in self.party}
        return look_up(self._without_mentions(typed), names, "character in the party called")

    def several(self, typed: str) -> list[Character]:
        """From names or mentions. With none, all of the party who are alive."""
        names = {one.name: one for one in self.party}
        if typed.strip() and (typed in names or fold(typed) not in ("all", "party", "everyone")):
            found = look_up_all(
                self._without_mentions(typed), names, "character in the party called"
            )
        else:
            found = [one for one in self.party if not self.is_dead(one)]
        if not found:
            raise RuleError("That is nobody in the party. Players enter it with /campaign join.")
        return list({one.id: one for one in found}.values())

    def actor(self, call: Call, typed: str, option: str = "actor") -> Character:
        """The character that a member names, or else the only one that they can mean."""
        if typed.strip():
            one = self.named(typed)
            self.rights.require(call, Right.PLAY, self._seats.index(one.row.user_id), one.name)
            return one
        self.rights.require(call, Right.ADD_OWN_POST)
        own = self.own(call.user_id)
        meant = [one for one in own if not self.is_dead(one)] or own
        if len(meant) != 1:
            names = listed(one.name for one in meant or self.party) or "nobody has joined yet"
            raise RuleError(f"Say whom you mean with the {option} option: {names}.")
        return meant[0]

    def _without_mentions(self, typed: str) -> str:
        def characters(mention: re.Match[str]) -> str:
            if not (own := self.own(int(mention[1]))):
                raise RuleError("That member plays nobody in this campaign. Type a name.")
            return "".join(f"{one.name}," for one in own)

        is_name = any(typed == one.name for one in self.party)
        return typed if is_name else _MENTION.sub(characters, typed).rstrip(", ")
