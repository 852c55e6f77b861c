"""Keeps a member's pictures off a fight's cards and maps unless they may post pictures there.

Cards are also drawn when that member is not about, so the fight remembers their permissions.
"""

from bot.game.call import ORDINARY, Call, Permission
from bot.game.common.rights import News
from bot.game.fight.loaded import LoadedFight
from bot.game.permissions import may_show


def note_permissions(loaded: LoadedFight, call: Call) -> None:
    """Remember which pictures the caller may post, if they have a seat and are in its channel."""
    seat = loaded.seat_of(call.user_id)
    if seat is None or call.channel_id != loaded.row.channel_id:
        return
    for permission, lacking in _seats_lacking(loaded).items():
        if permission in call.permissions:
            lacking.discard(seat)
        else:
            lacking.add(seat)


def if_allowed(loaded: LoadedFight, picture: str, owner: int | None) -> str:
    """Return the picture, or "" if the member in this seat may not post it. None means the GMs."""
    held = ORDINARY
    for permission, lacking in _seats_lacking(loaded).items():
        if lacking and lacking & set(map(loaded.seat_of, loaded.rights.told(News.TURN, owner))):
            held &= ~permission
    return picture if may_show(picture, held) else ""


def _seats_lacking(loaded: LoadedFight) -> dict[Permission, set[int]]:
    meta = loaded.meta
    return {Permission.ATTACH_FILES: meta.no_uploads, Permission.EMBED_LINKS: meta.no_links}
