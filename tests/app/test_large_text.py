import json
from itertools import combinations

import pygame
import pytest
from harness import Window

from cornracer.app.core import typesetting
from cornracer.app.core.painter import Painter
from cornracer.app.routes import ROUTES

# The keys that lead to a screen from home. Screens with a card are found in the route table.
BY_KEYS = ("", "1", "2", "2 space", "2 g", "2 a", "2 t", "3", "g", "s", "c")
WITH_CARDS = [route.name for route in ROUTES if route.card]


@pytest.fixture
def shown_text(window, monkeypatch):
    """A function that paints the window, and returns its texts, their pictures and their boxes."""
    words, placed, place = {}, [], Painter.place

    def noting(function):
        def noted(text, *args, **options):
            picture = function(text, *args, **options)
            words[picture] = text
            return picture

        return noted

    def noted_place(self, image, at, anchor="topleft"):
        box = place(self, image, at, anchor)
        if words.get(image) and self.surface is window.app.ui.surface:
            placed.append((words[image], image, box))
        return box

    monkeypatch.setattr(typesetting, "line", noting(typesetting.line))
    monkeypatch.setattr(typesetting, "paragraph", noting(typesetting.paragraph))
    monkeypatch.setattr(Painter, "place", noted_place)

    def paint():
        placed.clear()
        window.app.picture()
        return list(placed)

    return paint


def faults(texts, size):
    """The texts that leave the window, and the pairs whose letters touch."""
    found = {
        (text,)
        for text, image, box in texts
        if not pygame.Rect((0, 0), size).contains(image.get_bounding_rect().move(box.topleft))
    }
    for (one, image, box), (other, other_image, other_box) in combinations(texts, 2):
        if box.colliderect(other_box):
            masks = pygame.mask.from_surface(image), pygame.mask.from_surface(other_image)
            if masks[0].overlap(masks[1], (other_box.x - box.x, other_box.y - box.y)):
                found.add((one, other))
    return found


@pytest.mark.parametrize("way", [*BY_KEYS, *WITH_CARDS])
def test_large_text_is_larger_and_runs_into_nothing(window, shown_text, way):
    if way in WITH_CARDS:
        window.app.open(way)
    for key in [] if way in WITH_CARDS else way.split():
        window.press(key)
        window.settle()
    window.settle()
    for size in ((800, 600), (1024, 640), (1440, 900)):
        window.resize(size)
        normal = shown_text()
        window.app.toggle_large_text()
        large = shown_text()
        window.app.toggle_large_text()
        assert faults(large, size) <= faults(normal, size), size
        heights = [sum(box.height for *_, box in texts) / len(texts) for texts in (normal, large)]
        assert heights[1] > 1.1 * heights[0]


def test_large_text_is_never_cut_shorter_than_normal_text(window):
    ui = Painter(pygame.Surface((1280, 800)), large_text=True)
    words, box = "Replay the best", pygame.Rect(0, 0, 200, 45)
    needed = ui.normal.text_width(words)
    assert ui.text(words, (0, 0), width=needed).width == needed
    assert ui.text(words, (0, 0), width=2 * needed).width > 1.3 * needed
    assert ui.paragraph(f"{words} " * 3, box).height <= box.height


def test_the_key_and_the_button_switch_it_and_it_is_remembered(window, home):
    window.press("g")
    window.click("Large text")
    assert window.app.ui.large_text
    again = Window(home)
    assert again.app.ui.large_text
    again.press("f9")
    assert not again.app.ui.large_text
    again.close()


def test_preferences_from_before_large_text_still_open(home):
    (home.folder / "profile").mkdir(parents=True)
    old = {"format": 1, "track": "clover.json", "muted": True, "chase": False}
    (home.folder / "profile" / "preferences.json").write_text(json.dumps(old))
    window = Window(home)
    assert (window.screen.track().name, window.app.ui.large_text) == ("clover", False)
    window.close()
