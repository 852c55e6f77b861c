"""Says which servers a process answers for, when several share one database."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, true


@dataclass(frozen=True)
class Shards:
    count: int = 1
    ids: tuple[int, ...] = (0,)

    def owns(self, guild_id: ColumnElement[int]) -> ColumnElement[bool]:
        """Return the SQL test for this process's servers, by Discord's (guild_id >> 22) % count."""
        if len(self.ids) == self.count:
            return true()
        return (guild_id // 2**22 % self.count).in_(self.ids)

    def __str__(self) -> str:
        return f"{','.join(map(str, self.ids))}/{self.count}"
