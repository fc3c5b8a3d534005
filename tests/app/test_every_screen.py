from itertools import combinations

import pytest

from cornracer.app.core.host import value_of
from cornracer.app.ui.widgets import Button

# The keys that lead to each screen from home.
SCREENS = {
    "home": "",
    "editor": "e",
    "drive": "1",
    "replay": "2",
    "genes": "2g",
    "evolve": "3",
    "experiment": "x",
    "garage": "g",
    "settings": "s",
}


def go_to(window, name):
    for key in SCREENS[name]:
        window.press(key)
        window.settle()


@pytest.mark.parametrize("name", SCREENS)
def test_no_button_is_clipped_or_covered_at_any_size(window, name):
    go_to(window, name)
    for size in ((800, 500), (1024, 640), (1440, 900), (2560, 1440), (800, 1000)):
        window.resize(size)
        ui = window.app.ui
        assert ui.surface.size == size
        buttons = [widget for widget in window.screen.widgets if isinstance(widget, Button)]
        for button in buttons:
            assert ui.surface.get_rect().contains(button.rect)
            assert button.shown_width(ui) <= button.rect.width, (size, value_of(button.text))
        assert not any(a.rect.colliderect(b.rect) for a, b in combinations(buttons, 2))


@pytest.mark.parametrize("name", SCREENS)
def test_a_storm_of_random_input_crashes_nothing(window, home, name):
    go_to(window, name)
    window.app.quit, quit_for_real = (lambda: None), window.app.quit
    window.storm(seed=len(name), actions=60)
    quit_for_real()
    entries = home.tracks.entries() + home.autopilots.entries()
    assert [entry.problem for entry in entries if entry.problem] == []
