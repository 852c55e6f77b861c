"""Owed messages get a destination, and every prompt that was posted is remembered."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

PIECE = 400_000
"""Characters of a huge entry's events. More than the bot shows, so that it knows of the rest."""


def upgrade() -> None:
    _give_owed_messages_a_destination()
    _remember_posted_messages()
    _keep_rulebooks()
    _keep_speeches()
    _keep_uploaded_images()
    _keep_the_results_of_duels()
    _keep_campaigns()
    _split_huge_entries()
    op.add_column("fights", sa.Column("set_aside_at", sa.BigInteger()))


def _give_owed_messages_a_destination() -> None:
    op.add_column("outbox", sa.Column("channel_id", sa.BigInteger()))
    op.add_column("outbox", sa.Column("details", sa.JSON()))
    op.add_column("outbox", sa.Column("crashes", sa.Integer()))
    op.execute(
        "UPDATE outbox SET details = '{}', crashes = 0, "
        "channel_id = (SELECT channel_id FROM fights WHERE fights.id = outbox.fight_id)"
    )
    with op.batch_alter_table("outbox", table_kwargs={"sqlite_autoincrement": True}) as outbox:
        outbox.alter_column("fight_id", nullable=True)
        for name in ("channel_id", "details", "crashes"):
            outbox.alter_column(name, nullable=False)
    op.create_index(op.f("ix_outbox_channel_id"), "outbox", ["channel_id"])


def _remember_posted_messages() -> None:
    op.create_table(
        "posted",
        sa.Column("fight_id", sa.BigInteger(), nullable=False),
        sa.Column("entry", sa.Integer(), nullable=False),
        sa.Column("message_id", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fight_id"], ["fights.id"], name=op.f("fk_posted_fight_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("fight_id", "entry", "message_id", name=op.f("pk_posted")),
    )
    op.execute(
        "INSERT INTO posted (fight_id, entry, message_id, kind) "
        "SELECT fight_id, number, prompt_id, 'prompt' FROM entries WHERE prompt_id IS NOT NULL"
    )
    op.drop_column("entries", "prompt_id")


def _keep_rulebooks() -> None:
    op.add_column("fights", sa.Column("rulebook", sa.Text()))
    op.create_table(
        "rulebooks",
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("system", sa.Text(), nullable=False),
        sa.Column("author_id", sa.BigInteger(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("saved_at", sa.BigInteger(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("guild_id", "system", name=op.f("pk_rulebooks")),
    )
    op.create_index(op.f("ix_rulebooks_author_id"), "rulebooks", ["author_id"])


def _keep_the_results_of_duels() -> None:
    op.create_table(
        "duel_results",
        sa.Column("fight_id", sa.BigInteger(), nullable=False),
        sa.Column("user_id", sa.BigInteger(), nullable=False),
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("system", sa.Text(), nullable=False),
        sa.Column("sheet_id", sa.BigInteger()),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fight_id"], ["fights.id"], name=op.f("fk_duel_results_fight_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("fight_id", "user_id", name=op.f("pk_duel_results")),
    )
    op.create_index(op.f("ix_duel_results_user_id"), "duel_results", ["user_id"])
    op.create_index(op.f("ix_duel_results_guild_id_system"), "duel_results", ["guild_id", "system"])


def _keep_uploaded_images() -> None:
    op.create_table(
        "images",
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("owner_id", sa.BigInteger(), nullable=False),
        sa.Column("unused_since", sa.BigInteger()),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("guild_id", "key", name=op.f("pk_images")),
    )
    op.create_index(op.f("ix_images_owner_id"), "images", ["owner_id"])


def _keep_speeches() -> None:
    op.add_column("entries", sa.Column("speaker", sa.Text()))
    op.add_column("entries", sa.Column("message_id", sa.BigInteger()))
    op.create_table(
        "speeches",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("channel_id", sa.BigInteger(), nullable=False),
        sa.Column("parent_id", sa.BigInteger()),
        sa.Column("author_id", sa.BigInteger(), nullable=False),
        sa.Column("fight_id", sa.BigInteger()),
        sa.Column("entry", sa.Integer()),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("by_narrator", sa.Boolean(), nullable=False),
        sa.Column("portrait", sa.Text(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("fallback", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fight_id"], ["fights.id"], name=op.f("fk_speeches_fight_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_speeches")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "speech_messages",
        sa.Column("speech_id", sa.BigInteger(), nullable=False),
        sa.Column("message_id", sa.BigInteger(), nullable=False),
        sa.Column("webhook", sa.BigInteger()),
        sa.Column("portrait", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["speech_id"],
            ["speeches.id"],
            name=op.f("fk_speech_messages_speech_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("speech_id", "message_id", name=op.f("pk_speech_messages")),
    )
    for table, *columns in (
        ("speeches", "author_id"),
        ("speeches", "guild_id", "id"),
        ("speeches", "fight_id", "entry"),
        ("speeches", "channel_id", "fight_id", "fallback"),
        ("speech_messages", "message_id"),
        ("speech_messages", "portrait"),
    ):
        op.create_index(op.f("_".join(("ix", table, *columns))), table, columns)


def _keep_campaigns() -> None:
    def numbered(table: str, *parts: sa.schema.SchemaItem) -> None:
        op.create_table(
            table,
            sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
            sa.Column("guild_id", sa.BigInteger(), nullable=False),
            *parts,
            sa.Column("format", sa.Integer(), nullable=False),
            sa.Column("body", sa.JSON(), nullable=False),
            sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{table}")),
            sqlite_autoincrement=True,
        )
        op.create_index(op.f(f"ix_{table}_guild_id_id"), table, ["guild_id", "id"])

    def part_of_campaign(table: str) -> tuple[sa.schema.SchemaItem, ...]:
        name = op.f(f"fk_{table}_campaign_id")
        return (
            sa.Column("campaign_id", sa.BigInteger(), nullable=False),
            sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name, ondelete="CASCADE"),
        )

    numbered(
        "campaigns",
        sa.Column("channel_id", sa.BigInteger(), nullable=False),
        sa.Column("open_in", sa.BigInteger()),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("system", sa.Text(), nullable=False),
        sa.Column("rulebook", sa.Text()),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        sa.Column("ended_at", sa.BigInteger()),
        sa.Column("last_entry", sa.Integer(), nullable=False),
        sa.UniqueConstraint("open_in", name=op.f("uq_campaigns_open_in")),
    )
    op.create_table(
        "campaign_gms",
        *part_of_campaign("campaign_gms"),
        sa.Column("user_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("campaign_id", "user_id", name=op.f("pk_campaign_gms")),
    )
    numbered(
        "campaign_characters",
        *part_of_campaign("campaign_characters"),
        sa.Column("user_id", sa.BigInteger(), nullable=False),
    )
    numbered(
        "campaign_entries",
        *part_of_campaign("campaign_entries"),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("cause", sa.Text()),
        sa.Column("channel_id", sa.BigInteger(), nullable=False),
        sa.Column("card_id", sa.BigInteger()),
        sa.Column("user_id", sa.BigInteger()),
        sa.Column("narration", sa.Text(), nullable=False),
        *(
            sa.UniqueConstraint(
                "campaign_id", other, name=op.f(f"uq_campaign_entries_campaign_id_{other}")
            )
            for other in ("number", "cause")
        ),
    )
    for table, column in (
        ("campaign_gms", "user_id"),
        ("campaign_characters", "user_id"),
        ("campaign_characters", "campaign_id"),
        ("campaign_entries", "user_id"),
    ):
        op.create_index(op.f(f"ix_{table}_{column}"), table, [column])


def _split_huge_entries() -> None:
    """Release 1.0 put no bound on an entry, and to read or mark a row SQLite loads all of it."""
    more_events = op.create_table(
        "more_events",
        sa.Column("fight_id", sa.BigInteger(), nullable=False),
        sa.Column("entry", sa.Integer(), nullable=False),
        sa.Column("piece", sa.Integer(), nullable=False),
        sa.Column("events", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fight_id"], ["fights.id"], name=op.f("fk_more_events_fight_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("fight_id", "entry", "piece", name=op.f("pk_more_events")),
    )
    entries = sa.table(
        "entries", sa.column("fight_id"), sa.column("number"), sa.column("events", sa.JSON())
    )
    connection, as_text = op.get_bind(), sa.cast(entries.c.events, sa.Text())
    huge = sa.select(entries.c.fight_id, entries.c.number).where(sa.func.length(as_text) > PIECE)
    for fight_id, number in connection.execute(huge).all():
        this = entries.c.fight_id == fight_id, entries.c.number == number
        text = connection.execute(sa.select(as_text).where(*this)).scalar_one()
        try:
            cuts = [1, *_cuts(text)]
        except ValueError:
            continue  # A damaged entry stays as it is.
        for piece, (start, end) in enumerate(pairwise(cuts)):
            events = json.loads(f"[{text[start:end].lstrip(', ')}]")
            place = {"fight_id": fight_id, "entry": number, "piece": piece}
            kept = (
                sa.insert(more_events).values(place) if piece else sa.update(entries).where(*this)
            )
            connection.execute(kept.values(events=events))


def _cuts(text: str) -> Iterator[int]:
    """Where each piece of a JSON list ends. The whole list would take ten times its text's room."""
    decoder, before_an_event, cut, done = json.JSONDecoder(), re.compile(r"\A\[|, ?"), 0, 0
    while gap := before_an_event.match(text, done):
        _, done = decoder.raw_decode(text, gap.end())
        if done - cut >= PIECE or text[done : done + 1] == "]":
            yield (cut := done)
    if text[done:] != "]":
        raise ValueError("It is not a whole list")
