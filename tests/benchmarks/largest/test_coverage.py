from tests.benchmarks.largest.scenarios import SCENARIOS, uncovered


def test_every_command_and_button_is_in_the_benchmark():
    assert not uncovered(), "Add a step for each to tests/benchmarks/largest/scenarios.py"
    assert {"/attack", "undo"} <= uncovered({"no-fight": SCENARIOS["no-fight"]})
