"""`fracas doctor`: what is wrong with this installation, and how to mend it."""

import typer


def doctor() -> None:
    """Check the token, database, migrations, disk and permissions. It changes nothing."""
    import asyncio

    if failures := asyncio.run(_examine()):
        typer.echo(f"\n{failures} to mend.")
        raise typer.Exit(1)
    typer.echo("\nNothing to mend.")


async def _examine() -> int:
    from bot.host.doctor.account import check_account
    from bot.host.doctor.storage import check_storage
    from bot.settings import Settings

    settings, failures = Settings.load(), 0
    for check in (check_storage, check_account):
        async for finding in check(settings):
            typer.echo(finding)
            failures += finding.verdict == "FAIL"
    return failures
