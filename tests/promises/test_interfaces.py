"""Whatever a release offered goes on working. Additions are free."""

from bot.commands.interactions.components import HANDLERS
from tests.promises.interfaces import offered, promised


def test_nothing_promised_was_removed_or_changed():
    assert promised()
    assert promised() - offered() == set()


def test_a_changed_button_would_be_noticed(monkeypatch):
    async def undo(exchange, fight_id: int): ...

    monkeypatch.setitem(HANDLERS, "undo", undo)
    assert promised() - offered() == {"button v1:undo ['int', 'int', 'int']"}
