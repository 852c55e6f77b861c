import pytest

from bot.render.help import rules_of
from rules.systems import SYSTEMS
from tests.bot.club import plain


def pages(name):
    return "\n".join(
        plain(rules_of(SYSTEMS[name], page).embeds[0].description) for page in range(4)
    )


@pytest.mark.parametrize("system", SYSTEMS.values(), ids=SYSTEMS)
def test_gear_is_listed_with_its_numbers(system):
    lines = pages(system.id).splitlines()
    for name in (*system.catalog.weapons, *system.catalog.armor):
        assert any(line.startswith(f"{name} (") and any(map(str.isdigit, line)) for line in lines)


def test_armor_of_a_category_has_that_categorys_numbers():
    assert "Flak Vest (light), d10/1" in pages("delta")
