"""Who may do what in a campaign, as a table of the one policy."""

from collections.abc import Sequence
from dataclasses import replace

from bot.game.fight.meta import FightMeta
from bot.game.fight.rights import REFEREED, Right, Rights, Role

_GM_ONLY = (
    "Only this campaign's GM can do that. Ask them, or have them add you with /campaign share."
)

CAMPAIGN = replace(
    REFEREED,
    may={
        **REFEREED.may,
        Right.RUN: (Role.GM, _GM_ONLY),
        Right.DECIDE: (Role.GM, _GM_ONLY),
        Right.SKIP_ASKING: (Role.GM, _GM_ONLY),
        Right.SEE_SECRETS: (Role.GM, _GM_ONLY),
        Right.APPOINT: (Role.GM | Role.MODERATOR, _GM_ONLY),
        Right.PLAY: (Role.OWNER | Role.GM, "{name} is not your character. Ask its player."),
        Right.ADD_OWN_POST: (
            Role.PLAYER | Role.GM,
            "You have no character in this campaign. Enter it with /campaign join.",
        ),
    },
)


def rights_in(run_by: Sequence[int], players: Sequence[int]) -> tuple[Rights, list[int]]:
    """Also gives the member in each seat."""
    members = list(dict.fromkeys((*run_by, *players)))
    meta = FightMeta(seats=[*members], gms=[*range(len(run_by))])
    rights = Rights(meta, lambda: [members.index(user_id) for user_id in players])
    rights.policy = CAMPAIGN
    return rights, members
