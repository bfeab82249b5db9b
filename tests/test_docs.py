import inspect
import re
from pathlib import Path

import pytest

import bayesnet as bn

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(page.read_text("utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_python_block_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {"__name__": "__main__"}
    for block in BLOCK.findall(page.read_text("utf-8")):
        exec(compile(block, page.name, "exec"), names)


def test_the_api_reference_has_every_public_name():
    reference = (ROOT / "docs/api.md").read_text("utf-8")
    names = re.findall(r"^from \.\w.* as (\w+)$", (ROOT / "bayesnet/__init__.pyi").read_text(), re.MULTILINE)
    assert len(names) > 50
    assert [name for name in names if f"### `bn.{name}`" not in reference] == []


def test_every_public_call_shows_its_signature():
    public = [getattr(bn, name) for name in bn.__all__]
    classes = [item for item in public if inspect.isclass(item)]
    members = [member for kind in classes for name, member in inspect.getmembers(kind) if name[0] != "_"]
    calls = [item for item in public + members if inspect.isfunction(item) or inspect.ismethod(item)]
    assert len([inspect.signature(call) for call in calls]) > 100
