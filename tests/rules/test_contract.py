import pytest

from rules.systems import SYSTEMS
from tests.rules.contract import Contract


class TestEverySystem(Contract):
    @pytest.fixture(params=SYSTEMS)
    def system(self, request):
        return SYSTEMS[request.param]
