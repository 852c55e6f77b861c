"""`fracas run`: the bot on Discord."""


def run() -> None:
    """Run the bot. It needs DISCORD_TOKEN, in the environment or in a .env file."""
    import asyncio

    from bot.host.service import serve
    from bot.settings import Settings

    asyncio.run(serve(Settings.load()))
