"""The benchmarks run only by command, so a renaming could break one unseen."""

import importlib
import pkgutil
from pathlib import Path

import pytest

NAMES = [found.name for found in pkgutil.iter_modules([str(Path(__file__).parent)])]


@pytest.mark.parametrize("name", [name for name in NAMES if not name.startswith("test_")])
def test_a_benchmark_can_be_imported(name):
    assert importlib.import_module(f"tests.benchmarks.{name}").__doc__
