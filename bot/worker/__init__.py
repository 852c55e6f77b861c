"""Heavy work, in processes of its own so that the bot stays quick and small."""

from bot.worker.jobs import Charted
from bot.worker.supervisor import Limits, Worker

__all__ = ["Charted", "Limits", "Worker"]
