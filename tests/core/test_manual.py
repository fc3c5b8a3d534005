import inspect
import re
from pathlib import Path

import pytest

from cornracer import api
from cornracer.model.laws.guide import Tuning

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r"\]\(([^)#:]+)[#)]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


API_PAGE = (ROOT / "docs/api.md").read_text("utf-8")


@pytest.mark.parametrize("example", re.findall(r"(?s)```python\n(.*?)```", API_PAGE), ids=len)
def test_each_example_of_the_api_page_drives_a_lap(example):
    names = {}
    exec(example, names)
    assert api.replay(names.get("best") or names["run"].champion, names.get("track", "oval")).lap_s


@pytest.mark.parametrize("name", re.findall(r"(?m)^### `([a-z_]+)`", API_PAGE))
def test_the_api_page_lists_every_argument(name):
    section = API_PAGE.split(f"### `{name}`\n")[1].split("\n#")[0]
    listed = re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^\|([^|]*)\|", section)))
    assert sorted(listed) == sorted(inspect.signature(getattr(api, name)).parameters)


def test_the_manual_names_every_call_of_the_api():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert [name for name in api.__all__ if not re.search(rf"[`.]{name}[`(]", manual)] == []


def test_the_manual_explains_every_constant_of_the_guide():
    page = (ROOT / "docs/autopilots.md").read_text("utf-8")
    assert [name for name in Tuning._fields if f"`{name}`" not in page] == []
