import os

import pytest

from cornracer.evolve import sampler
from cornracer.store.home import Home

os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a home folder of its own."""
    monkeypatch.setenv("CORNRACER_HOME", str(tmp_path / "home"))
    return Home()


@pytest.fixture
def short_validation(monkeypatch):
    """A run on stretches validates on a few dozen of them, and not on a thousand."""
    usual = sampler.margins_for

    def margins_for(settings, *driver):
        margins = usual(settings, *driver)
        return margins._replace(validation_starts=24) if settings.uses_stretches else margins

    monkeypatch.setattr(sampler, "margins_for", margins_for)
