import pytest

from rules.systems import SYSTEMS
from tests.rules.contract import Contract
from tests.rules.showdown import Showdown


class TestEverySystem(Contract):
    @pytest.fixture(params=SYSTEMS)
    def system(self, request):
        return SYSTEMS[request.param]


class TestASixthSystem(Contract):
    @pytest.fixture
    def system(self):
        return Showdown()
