"""Commands for whoever hosts the bot: running it, and looking after its database."""
