import re
import shlex
import shutil
from pathlib import Path

import pytest

from netwright.cli import main
from netwright.paths import SAMPLE_MODEL

ROOT = Path(__file__).parents[2]


def test_the_examples_of_the_command_line_run(qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE_MODEL, tmp_path)
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "command-line.md").read_text("utf-8"), re.DOTALL)
    for line in "".join(blocks).splitlines():
        words = shlex.split(line)[1:]
        assert main(words) == 0, line
        assert "-o" not in words or Path(words[words.index("-o") + 1]).stat().st_size


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^):#]+)[)#]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_a_mistake_is_one_line_and_exit_2(capsys):
    assert main(["render", "m.onnx"]) == 2
    assert capsys.readouterr().err.count("\n") == 1
