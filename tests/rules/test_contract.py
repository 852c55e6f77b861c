import pytest

from rules.rulebook.loading import load
from rules.systems import SYSTEMS
from tests.rules.contract import Contract
from tests.rules.rulebook.books import EXAMPLES
from tests.rules.showdown import Showdown


class TestEverySystem(Contract):
    @pytest.fixture(params=SYSTEMS)
    def system(self, request):
        return SYSTEMS[request.param]


class TestASixthSystem(Contract):
    SYSTEM = Showdown()

    @pytest.fixture
    def system(self):
        return self.SYSTEM


class TestAnAuthorsRulebook(Contract):
    @pytest.fixture(params=EXAMPLES)
    def system(self, request):
        return load(EXAMPLES[request.param])
