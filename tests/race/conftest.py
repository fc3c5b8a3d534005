import re
from pathlib import Path

import pytest

from cornracer import api

MANUAL = Path(__file__).parents[2] / "docs" / "race-day.md"


@pytest.fixture(scope="session")
def pilot(tmp_path_factory):
    """The path of an autopilot that laps the oval."""
    home = api.Home(tmp_path_factory.mktemp("pilot"))
    return str(api.evolve("oval", generations=20, seed=1, home=home, workers=1).files.autopilot)


@pytest.fixture
def script(tmp_path):
    """Write a driver whose `plan` has this body, and return its path."""

    def write(body, top="", name="mine.py"):
        source = f"{top}\nclass Driver:\n    def plan(self, *seen):\n        {body}\n"
        (tmp_path / name).write_text(source, "utf-8")
        return str(tmp_path / name)

    return write


@pytest.fixture
def manuals_drivers(tmp_path):
    """The paths of the manual's track driver and its duel driver."""
    blocks = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    paths = tmp_path / "track_driver.py", tmp_path / "duel_driver.py"
    for path, source in zip(paths, blocks, strict=False):
        path.write_text(source, "utf-8")
    return paths
