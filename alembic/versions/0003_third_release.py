"""Members' own words get an author, and what release 1.0 left out of its entries is filled in."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

Json = dict[str, Any]

PAGE = 50
DISCORD_EPOCH = 1_420_070_400
DAMAGE = (ValueError, TypeError, LookupError, AttributeError)
"""What a damaged row raises. It is left as it is."""


def _table(name: str, plain: str, as_json: str = "") -> sa.TableClause:
    documents = (sa.column(column, sa.JSON()) for column in as_json.split())
    return sa.table(name, *map(sa.column, plain.split()), *documents)


fights = _table("fights", "id", "desk state")
entries = _table(
    "entries", "fight_id number seat narrator narration speaker", "action events before after"
)
outbox = _table("outbox", "id kind", "details")
speeches = _table("speeches", "id parent_id at")
drafts = _table("drafts", "id", "body")
campaigns = _table("campaigns", "id", "body")
campaign_gms = _table("campaign_gms", "campaign_id user_id")
campaign_characters = _table("campaign_characters", "id campaign_id user_id", "body")
campaign_entries = _table("campaign_entries", "id campaign_id user_id", "body")


def upgrade() -> None:
    _remember_replies_with_words()
    _drop_first_release_imports()
    _say_where_owed_posts_begin()
    _name_speakers()
    _sign_words_in_fights()
    _sign_words_in_campaigns()
    _index_the_fights_of_campaigns()
    _count_what_each_server_stores()
    _keep_what_postings_show()


def _rows(key: sa.ColumnClause[Any], *where: sa.ColumnElement[bool]) -> Iterator[Json]:
    """Yield rows of the key's table in its order. They are read by pages, to bound memory."""
    rest = query = sa.select(key.table).where(*where).order_by(key).limit(PAGE)
    while page := op.get_bind().execute(rest).all():
        yield from (row._asdict() for row in page)
        rest = query.where(key > getattr(page[-1], key.name))


def _update(table: sa.TableClause, row: Json, key: str, changed: str) -> None:
    this = (table.c[name] == row[name] for name in key.split())
    values = {name: row[name] for name in changed.split()}
    op.get_bind().execute(sa.update(table).where(*this).values(values))


def _holds(column: sa.ColumnClause[Any], *texts: str) -> sa.ColumnElement[bool]:
    return sa.or_(*(sa.cast(column, sa.Text()).contains(text, autoescape=True) for text in texts))


def _fights_with(entry: sa.ColumnElement[bool]) -> Iterator[Json]:
    return _rows(fights.c.id, sa.exists().where(entries.c.fight_id == fights.c.id, entry))


def _remember_replies_with_words() -> None:
    op.create_table(
        "worded_replies",
        sa.Column("message_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("channel_id", sa.BigInteger(), nullable=False),
        sa.Column("author_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("message_id", name=op.f("pk_worded_replies")),
    )
    op.create_index(op.f("ix_worded_replies_author_id"), "worded_replies", ["author_id"])
    op.create_index(op.f("ix_worded_replies_guild_id"), "worded_replies", ["guild_id"])


def _drop_first_release_imports() -> None:
    """Delete the unconfirmed imports of release 1.0, which held each record as an object."""
    op.execute(sa.delete(drafts).where(_holds(drafts.c.body, '"records":[{', '"records": [{')))


def _say_where_owed_posts_begin() -> None:
    """Give each owed post in character its thread's parent, and an id to search for it from."""
    for owed in _rows(outbox.c.id, outbox.c.kind == "speech"):
        with suppress(*DAMAGE):
            its = sa.select(speeches).filter_by(id=owed["details"]["speech"])
            if not (speech := op.get_bind().execute(its).first()):
                op.execute(sa.delete(outbox).filter_by(id=owed["id"]))
                continue
            after = max(speech.at - DISCORD_EPOCH, 0) * 1000 << 22
            owed["details"] |= {"parent_id": speech.parent_id, "after": str(after)}
            _update(outbox, owed, "id", "details")


def _name_speakers() -> None:
    """Store the name that each narration goes under, which release 1.0 worked out when shown."""
    nameless = (entries.c.narration != "") & entries.c.speaker.is_(None)
    for fight in _fights_with(nameless):
        for entry in _rows(entries.c.number, entries.c.fight_id == fight["id"], nameless):
            with suppress(*DAMAGE):
                entry["speaker"] = _speaker(fight, entry)
                _update(entries, entry, "fight_id number", "speaker")


def _speaker(fight: Json, entry: Json) -> str:
    action = entry["action"]
    if action["kind"] == "story":
        return str(entry["events"][0]["text"]).removesuffix(" writes")
    actors = {act["actor"] for act in action.get("acts", [action]) if "actor" in act}
    if len(actors) == 1 and (one := fight["state"].get(f"combatant:{actors.pop()}")):
        seat, desk = one["controller"], fight["desk"]
        has_player = seat is not None and desk["seats"][seat]
        if entry["narrator"] in ([seat] if has_player else desk["gms"]):
            return str(one["name"])
    return "Narrator"


def _sign_words_in_fights() -> None:
    """Give every copy of a cue's words, a /do's or an annulment's the author who typed them."""
    wrote = _holds(entries.c.action, '"add_cue"', '"what"', '"annulled"', '"request"')
    repeats = _holds(entries.c.action, '"undo"', '"redo"') | _holds(entries.c.before, '"cues"')
    with_entries = sa.exists().where(entries.c.fight_id == fights.c.id, wrote)
    for fight in _rows(fights.c.id, with_entries | _holds(fights.c.desk, '"what"')):
        with suppress(*DAMAGE):
            signer = _Signer(fight["desk"]["seats"])
            for entry in _rows(
                entries.c.number, entries.c.fight_id == fight["id"], wrote | repeats
            ):
                with suppress(*DAMAGE):
                    signer.sign_entry(entry)
                    _update(entries, entry, "fight_id number", "action events before after")
            signer.sign_fight(fight)
            _update(fights, fight, "id", "desk state")


class _Signer:
    """Signs one fight's entries in their order, and then the fight."""

    _ABOUT_A_CUE = re.compile(r"(?:Deleted: )?Cue \d+, |Your note for ")
    _REWOUND = re.compile(r"\S+ (?:Undone|Restored): #(\d+) ")

    def __init__(self, seats: list[int | None]) -> None:
        self._seats = seats
        self._cues: dict[tuple[str, str], int | None] = {}
        """The author of each cue so far, by its say and its note."""
        self._headlines: dict[int, int] = {}
        """By number, the author of each entry that begins with somebody's words."""

    def sign_entry(self, entry: Json) -> None:
        user_id = None if entry["seat"] is None else self._seats[entry["seat"]]
        action, events = entry["action"], entry["events"]
        for act in action.get("acts", [action]):
            if typed := act.get("cue") or act.get("deed"):
                typed["author"] = user_id
        for cue in entry["after"].get("cues") or ():
            self._cues.setdefault((cue["say"], cue["note"]), user_id)
        self._sign_cues(entry["before"])
        self._sign_cues(entry["after"])
        for event in events:
            if author := self._author_of(event, action, user_id):
                _sign(event, author)
        if action["kind"] == "annulled" and len(events) > 1:
            _sign(events[-1], user_id)
        public = [event for event in events if event["kind"] != "aside"]
        if events and (author := (public or events)[0].get("author")):
            self._headlines[entry["number"]] = author

    def sign_fight(self, fight: Json) -> None:
        self._sign_cues(fight["state"])
        for queued in fight["desk"]["queued"].values():
            if deed := queued["act"].get("deed"):
                deed["author"] = self._seats[queued["seat"]]
        for offer in (fight["desk"].get("duel") or {}).get("offers", {}).values():
            if offer["about"] and offer["after"] in self._headlines:
                offer["about"] = f"#{offer['after']}"

    def _sign_cues(self, parts: Json) -> None:
        for cue in parts.get("cues") or ():
            if cue["say"] or cue["note"]:
                cue["author"] = self._cues.get((cue["say"], cue["note"]))

    def _author_of(self, event: Json, action: Json, user_id: int | None) -> int | None:
        kind, text = event["kind"], event.get("text") or ""
        if kind == "improvised" or (action.get("deed") and text.startswith("So nothing comes of")):
            return user_id
        if action["kind"] in ("undo", "redo") and (found := self._REWOUND.match(text)):
            return self._headlines.get(int(found[1]))
        if kind == "announced" or (kind == "aside" and self._ABOUT_A_CUE.match(text)):
            for texts, author in reversed(self._cues.items()):
                if any(_repeats(text, words) for words in filter(None, texts)):
                    return author
            if action.get("cue", {}).keys() & {"say", "note"}:
                return user_id  # A cue for "now" is fired without ever being kept.
        return None


def _repeats(text: str, words: str) -> bool:
    """Return whether a line is these words, ends with them as a note, or quotes their start."""
    return text == words or text.endswith(f": {words}") or f"“{words[:60]}" in text


def _sign(event: Json, author: int | None) -> None:
    event["author"] = author
    if event["kind"] == "said":
        event["kind"] = "quoted"
        event.pop("target", None)


def _sign_words_in_campaigns() -> None:
    """Sign each /do's words and each roll's comment, as those of the character's player."""
    for campaign in _rows(campaigns.c.id):
        players, here = _players_by_name(campaign["id"]), campaign_entries.c.campaign_id
        for entry in _rows(campaign_entries.c.id, here == campaign["id"]):
            with suppress(*DAMAGE):
                if _sign_campaign_entry(entry, players):
                    _update(campaign_entries, entry, "id", "user_id body")
        with suppress(*DAMAGE):
            titles = campaign["body"]["requests"]
            titles |= {
                id_: re.sub(r" asks: .*", " asks to improvise", t) for id_, t in titles.items()
            }
            _update(campaigns, campaign, "id", "body")


def _players_by_name(campaign_id: int) -> dict[str, int]:
    gms = sa.select(campaign_gms.c.user_id).filter_by(campaign_id=campaign_id)
    user_ids = op.get_bind().scalars(gms).all()
    players = {"The GM": user_ids[0]} if len(user_ids) == 1 else {}
    for one in _rows(campaign_characters.c.id, campaign_characters.c.campaign_id == campaign_id):
        with suppress(*DAMAGE):
            players[one["body"]["name"]] = one["user_id"]
    return players


def _sign_campaign_entry(entry: Json, players: dict[str, int]) -> bool:
    """Return whether the entry had words whose writer is known."""
    body = entry["body"]
    lines = body["secrets"] or body["lines"]
    pattern, wordless = {
        "act": (r"(?P<name>{}): .*", "{name} improvises"),
        "request": (r"(?P<name>{}) asks: .*", "{name} asks to improvise"),
        "roll": (r"🎲 (?P<name>{})(?: or .+?)? rolls.*: (?P<sums>.*)", "🎲 {name} rolls: {sums}"),
    }.get(body["kind"], ("", ""))
    names = "|".join(map(re.escape, players))
    if not (
        pattern and names and (found := re.fullmatch(pattern.format(names), lines[0], re.DOTALL))
    ):
        return False
    author = entry["user_id"] = entry["user_id"] or players[found["name"]]
    lines[0] = {
        "text": lines[0],
        "author": author,
        "wordless": wordless.format(**found.groupdict()),
    }
    if body["kind"] == "roll":  # Its working can have labels.
        lines[1:] = [{"text": line, "author": author, "wordless": ""} for line in lines[1:]]
    if deed := (body["wish"] or {}).get("deed"):
        deed["author"] = author
    return True


def _index_the_fights_of_campaigns() -> None:
    op.add_column("fights", sa.Column("campaign_id", sa.BigInteger()))
    op.create_index(op.f("ix_fights_campaign_id"), "fights", ["campaign_id"])
    characters = op.create_table(
        "fight_characters",
        sa.Column("fight_id", sa.BigInteger(), nullable=False),
        sa.Column("character_id", sa.BigInteger(), nullable=False),
        sa.Column("since", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fight_id"],
            ["fights.id"],
            name=op.f("fk_fight_characters_fight_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("fight_id", "character_id", name=op.f("pk_fight_characters")),
    )
    for fight in _rows(fights.c.id, _holds(fights.c.desk, '"campaign"')):
        with suppress(*DAMAGE):
            fight["campaign_id"] = int(fight["desk"]["campaign"])
            _update(_table("fights", "id campaign_id"), fight, "id", "campaign_id")
            ids = {int(one["character"]) for one in fight["desk"]["party"].values()}
            # When they entered is not known, so all that they have counts as taken in.
            rows = [{"fight_id": fight["id"], "character_id": n, "since": 2**31 - 1} for n in ids]
            op.bulk_insert(characters, rows)


def _count_what_each_server_stores() -> None:
    """Start the count that quotas go by: 100 bytes a row, and its texts and pictures."""
    usage = op.create_table(
        "usage",
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("user_id", sa.BigInteger(), nullable=False),
        sa.Column("month", sa.Integer(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("guild_id", "user_id", name=op.f("pk_usage")),
    )
    op.create_index(op.f("ix_usage_user_id"), "usage", ["user_id"])
    counted = (
        "fights entries more_events speeches campaigns campaign_gms campaign_characters "
        "campaign_entries records rulebooks drafts duel_results images"
    )
    (found := sa.MetaData()).reflect(op.get_bind(), only=counted.split())
    sizes: Counter[int] = Counter()
    for table in (found.tables[name] for name in counted.split()):
        owner = table if "guild_id" in table.c else next(iter(table.foreign_keys)).column.table
        size = sum(map(_bytes_in, table.c), sa.literal(100))
        query = sa.select(owner.c.guild_id, sa.func.sum(size)).group_by(owner.c.guild_id)
        rows = op.get_bind().execute(
            query.select_from(table if owner is table else table.join(owner))
        )
        sizes.update({guild_id: int(total) for guild_id, total in rows})
    totals = [{"guild_id": id_, "user_id": 0, "month": 0, "size": n} for id_, n in sizes.items()]
    op.bulk_insert(usage, totals)


def _bytes_in(column: sa.Column[Any]) -> Any:
    if isinstance(column.type, sa.Integer | sa.Boolean):
        return 0
    if op.get_bind().dialect.name == "sqlite":
        return sa.func.coalesce(sa.func.length(sa.cast(column, sa.LargeBinary())), 0)
    is_binary = isinstance(column.type, sa.LargeBinary)
    stored = column if is_binary else sa.cast(column, sa.Text())
    return sa.func.coalesce(sa.func.octet_length(stored), 0)


def _keep_what_postings_show() -> None:
    """Store enough of each posted ping or request to render it again, and owe that afresh."""
    added = {"about": sa.JSON(), "later_ids": sa.JSON(), "digest": sa.Text()}
    for name, type_ in added.items():
        op.add_column("posted", sa.Column(name, type_))
    posted = _table("posted", "fight_id kind digest", "about later_ids")
    op.execute(sa.update(posted).values(about=[], later_ids=[], digest=""))
    of_a_turn = posted.c.kind.in_(("prompt", "reminder", "catch_up", "late"))
    for fight in _rows(fights.c.id, sa.exists().where(posted.c.fight_id == fights.c.id, of_a_turn)):
        with suppress(*DAMAGE):  # Whom each one called was not kept, so all who are up stand in.
            up = [int(id_) for id_ in fight["desk"]["turns"]]
            own = sa.update(posted).where(posted.c.fight_id == fight["id"], of_a_turn)
            op.execute(own.values(about=up))
    with op.batch_alter_table("posted") as table:
        for name in added:
            table.alter_column(name, nullable=False)
    op.execute("UPDATE outbox SET kind = 'renew' WHERE kind IN ('retract', 'disarm')")
