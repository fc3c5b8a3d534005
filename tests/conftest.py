import os

import pytest

from cornracer.store.home import Home

os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a home folder of its own."""
    monkeypatch.setenv("CORNRACER_HOME", str(tmp_path / "home"))
    return Home()
