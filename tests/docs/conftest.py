from tests.bot.conftest import club, database_file, empty_database, seeded_dice

__all__ = ["club", "database_file", "empty_database", "seeded_dice"]
