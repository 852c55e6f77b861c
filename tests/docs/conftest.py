from tests.bot.conftest import club, database_file, empty_database

__all__ = ["club", "database_file", "empty_database"]
