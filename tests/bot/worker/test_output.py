import json
import zipfile
from itertools import count
from pathlib import Path
from random import Random

import pytest

from bot.worker import output
from rules import RuleError


def test_streamed_json_is_the_same_text():
    def document(array):
        return {"a": array([]), "b": array([{"c": array(["é\n", [1, {}]])}, None]), "d": {"e": 1}}

    whole = json.dumps(document(list), ensure_ascii=False, indent=1)
    assert "".join(output.json_pieces(document(iter))) == whole


def test_a_large_file_is_zipped_and_an_endless_one_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(output, "MAX_FILE", 1000)
    path = tmp_path / "log.md"
    assert output.save(["é"] * 500, path).read_text("utf-8") == "é" * 500
    with zipfile.ZipFile(output.save(["é"] * 900, path)) as archive:
        assert archive.read("log.md").decode() == "é" * 900
    with pytest.raises(RuleError, match="even zipped"):
        output.save((str(Random(n).random()) for n in count()), path)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("size", [10, output.MAX_FILE + 1], ids=["plain", "zipped"])
def test_a_full_disk_is_named_as_the_cause(tmp_path, size):
    for name in ("fight.md", "fight.md.zip"):
        (tmp_path / name).symlink_to("/dev/full")
    with pytest.raises(RuleError, match="its disk is full"):
        output.save(["x" * size], tmp_path / "fight.md")
