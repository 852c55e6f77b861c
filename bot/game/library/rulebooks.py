"""Manages a server's rulebooks. Anyone can read them. An import is previewed, and then applied."""

from dataclasses import dataclass

from pydantic import BaseModel

from bot.files import rulebooks as files
from bot.game.call import Call
from bot.game.server import require_gm_role
from bot.store.queries.rulebooks import RulebookRow
from bot.store.unit import UnitOfWork
from bot.worker import Worker
from rules.rulebook.review import Review
from rules.systems import SYSTEMS
from rules.text.errors import RuleError, listed, quoted, unknown
from rules.text.names import whole_name

MAX_RULEBOOKS = 25
MAX_OF_ONE_MEMBER = 5
"""This does not bind a moderator, who may fill all of the server's places."""
MAX_NAMED = 100
"""This many sheets that a new version does not fit are named. The rest are counted."""
_PAGE = 100


class Misfit(BaseModel):
    name: str
    owner_id: int
    cause: str


class Draft(BaseModel):
    rulebook: str
    review: Review
    replaces: bool
    misfits: list[Misfit] = []
    other_misfits: int = 0
    """This counts misfits past the limit, and those in other members' private libraries."""


@dataclass(frozen=True)
class Available:
    """Holds a rulebook that can be read here. A shipped one has no row."""

    id: str
    text: str
    row: RulebookRow | None


async def upload(call: Call, worker: Worker, data: bytes, encoding: str) -> tuple[int, Draft]:
    async with call.read() as store:
        await require_gm_role(store, call, "Importing a rulebook")
    text, review = await worker.run(call.user_id, files.reviewed, data, encoding)
    async with call.read() as store:
        old = await _require_place(store, call, review.id)
    if old and old.text == text:
        raise RuleError(f"This server already has {quoted(old.title)}, exactly as in that file.")
    draft = Draft(rulebook=text, review=review, replaces=bool(old))
    await _find_misfits(call, worker, draft)
    async with call.write() as store:
        body = draft.model_dump(mode="json")
        return await store.drafts.keep(call.guild_id, call.user_id, call.now, body), draft


async def preview(call: Call, draft_id: int) -> Draft:
    async with call.read() as store:
        return await _draft(store, call, draft_id)


async def apply(call: Call, draft_id: int) -> Draft:
    async with call.write() as store:
        draft = await _draft(store, call, draft_id)
        await require_gm_role(store, call, "Importing a rulebook")
        id_, title = draft.review.id, draft.review.title
        old = await _require_place(store, call, id_)
        if old and not draft.replaces:
            raise RuleError(f"{quoted(id_)} has been imported meanwhile. Upload yours again.")
        author = old.author_id if old else call.user_id
        row = RulebookRow(id_, title, author, call.now, draft.rulebook)
        await store.rulebooks.put(call.guild_id, row)
        await store.drafts.discard(draft_id)
    return draft


async def browse(call: Call) -> dict[str, Available]:
    """Return the server's own rulebooks, and then the shipped ones."""
    async with call.read() as store:
        rows = await store.rulebooks.on_server(call.guild_id)
    own = {id_: Available(id_, row.text, row) for id_, row in rows.items()}
    return own | {
        id_: Available(id_, text, None) for id_ in SYSTEMS if (text := SYSTEMS.rulebook(id_))
    }


async def find(call: Call, typed: str) -> Available:
    """Find a rulebook by its id or its title."""
    books = await browse(call)
    named = {one.row.title: one for one in books.values() if one.row} | books
    if not (name := whole_name(typed, books) or whole_name(typed, named)):
        raise unknown("rulebook", typed, books, "See /rulebook list.")
    return named[name]


async def show(call: Call, worker: Worker, typed: str) -> tuple[Available, Review]:
    found = await find(call, typed)
    return found, await worker.run(call.user_id, files.review_of, found.text)


async def delete(call: Call, typed: str) -> RulebookRow:
    found = await find(call, typed)
    async with call.write() as store:
        if not (row := (await store.rulebooks.on_server(call.guild_id)).get(found.id)):
            raise RuleError(
                f"{quoted(found.id)} is not this server's own, so it cannot be deleted."
            )
        _require_author(call, row, "delete")
        await store.rulebooks.remove(call.guild_id, row.system)
    return row


async def _require_place(store: UnitOfWork, call: Call, id_: str) -> RulebookRow | None:
    """Refuse an import under this id, or return what it would replace."""
    rows = await store.rulebooks.on_server(call.guild_id)
    own = [row.system for row in rows.values() if row.author_id == call.user_id]
    if old := rows.get(id_):
        _require_author(call, old, "replace", " To import yours beside it, give it another id.")
    elif len(rows) >= MAX_RULEBOOKS:
        raise RuleError(
            f"A server keeps at most {MAX_RULEBOOKS} rulebooks. Make room with /rulebook delete."
        )
    elif not call.moderator and len(own) >= MAX_OF_ONE_MEMBER:
        raise RuleError(
            f"A member keeps at most {MAX_OF_ONE_MEMBER} rulebooks on a server, and you have "
            f"{listed(own, 'and')}. Make room with /rulebook delete, or ask a moderator to "
            "import this one."
        )
    return old


def _require_author(call: Call, row: RulebookRow, verb: str, hint: str = "") -> None:
    if row.author_id != call.user_id and not call.moderator:
        raise RuleError(f"Only its author or a moderator can {verb} {quoted(row.system)}.{hint}")


async def _draft(store: UnitOfWork, call: Call, draft_id: int) -> Draft:
    body = await store.drafts.read(call.guild_id, call.user_id, draft_id)
    if not body or "rulebook" not in body:
        raise RuleError(
            "That import was applied already, or is out of date. Upload the file again."
        )
    return Draft.model_validate(body)


async def _find_misfits(call: Call, worker: Worker, draft: Draft) -> None:
    """Note the sheets that a draft does not fit, even if their own rulebook has been deleted."""
    async with call.read() as store:
        labels = await store.records.labels_in(call.guild_id, draft.review.id)
    for start in range(0, len(labels), _PAGE):
        async with call.read() as store:
            page = {label.id: label for label in labels[start : start + _PAGE]}
            records = await store.records.by_id(list(page))
        causes = await worker.run(call.user_id, files.misfits, draft.rulebook, records)
        for id_, cause in causes.items():
            label = page[id_]
            readable = label.kind == "character" or label.owner_id == call.user_id
            if readable and len(draft.misfits) < MAX_NAMED:
                draft.misfits.append(Misfit(name=label.name, owner_id=label.owner_id, cause=cause))
            else:
                draft.other_misfits += 1
