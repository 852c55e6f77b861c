import gc

import pytest

pytest.register_assert_rewrite("tests.rules.contract", "tests.rules.play", "tests.bot")
gc.set_threshold(50_000)  # A run holds so many objects that looking for cycles slows it.
