"""The checks of `fracas doctor`. They change nothing, and may run beside the bot."""
