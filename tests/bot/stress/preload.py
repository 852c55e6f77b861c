"""Importing this does once what every fork of the bot would otherwise do for itself."""

import gc
from contextlib import suppress

import aiosqlite  # noqa: F401
import alembic.command  # noqa: F401
import sqlalchemy.dialects.sqlite  # noqa: F401
from pydantic import BaseModel, PydanticUserError

import bot.host.cli
import bot.host.service  # noqa: F401
import tests.bot.stress.audit
import tests.bot.stress.forks
import tests.bot.stress.upgrades  # noqa: F401
from rules import codec
from rules.model.events import Event
from rules.rulebook import loading
from rules.systems import SYSTEMS
from tests.rules.rulebook.books import SKIRMISH


def _build(model):
    for one in model.__subclasses__():
        with suppress(PydanticUserError, NameError):
            one.model_rebuild()
        _build(one)


_build(BaseModel)
for kind in (*Event.kinds.values(), *codec._ACTIONS.values()):
    with suppress(PydanticUserError):
        codec._adapter(kind)
for system in (*SYSTEMS.values(), loading.load(SKIRMISH)):
    codec._combatant(system)
gc.collect()
gc.freeze()
