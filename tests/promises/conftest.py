from tests.bot.store.conftest import connect, postgres_url, url

__all__ = ["connect", "postgres_url", "url"]
