import pytest

pytest.register_assert_rewrite("tests.rules.contract", "tests.rules.play", "tests.bot")
