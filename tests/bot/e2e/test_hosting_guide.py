"""The hosting guide's first attack, typed as it is written."""

import re
from pathlib import Path

GUIDE = Path(__file__).parents[3] / "docs/hosting.md"
STEPS = re.search(r"```text\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)[1].splitlines()


async def test_the_guide_leads_to_a_first_attack(club):
    for step in STEPS:
        options = {
            name: club.gm if value == "@you" else value
            for name, value in re.findall(r"(\w+):(\S+)", step)
        }
        reply = await club.do(club.gm, re.sub(r"^/| \w+:\S+", "", step), **options)
    assert "Raider" in reply
    assert "Narrate" in reply.buttons
