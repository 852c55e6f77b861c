"""Runs migrations on the connection that `bot.store.migrations` hands over."""

from alembic import context
from sqlalchemy import Connection, create_engine

from bot.store.schema import metadata


def run(connection: Connection) -> None:
    context.configure(
        connection=connection,
        target_metadata=metadata,
        render_as_batch=True,
        transactional_ddl=True,
    )
    with context.begin_transaction():
        context.run_migrations()


if handed_over := context.config.attributes.get("connection"):
    run(handed_over)
else:  # The alembic command, which drafts a migration against a scratch database.
    with create_engine(context.config.get_main_option("sqlalchemy.url", "")).begin() as scratch:
        run(scratch)
