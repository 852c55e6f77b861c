"""Runs the `fracas` command."""

import sys


def main() -> None:
    if sys.argv[1:] == ["run"]:  # Or the bot would carry the command line's libraries for good.
        from bot.host import service

        service.run()
    else:
        from bot.host import cli

        cli.main()


if __name__ == "__main__":
    main()
