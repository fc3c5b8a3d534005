"""Drives the window without a display, as a person would.

window = Window(home, lambda app: SomeScreen(app))
window.click("Start")
window.until(lambda: window.screen.finished)
"""

import random
import time

import numpy as np
import pygame

from cornracer.app.core.host import value_of
from cornracer.app.main import open_window
from cornracer.app.ui.dialogs import Loading
from cornracer.app.ui.widgets import Button

STORM_KEYS = [*"abcdefghijklmnopqrstuvwxyz123-=[],.", "space", "return", "tab", "delete"]
STORM_KEYS += ["left", "right", "up", "down", "backspace", "ctrl+z", "ctrl+y", "ctrl+s"]


def blob(size, share=0.99, points=70):
    """The pixels of a three-lobed stroke over the middle of a window, `share` of the way round."""
    turn = np.linspace(0, 2 * np.pi * share, points)
    offsets = (1 + 0.2 * np.sin(3 * turn)) * np.array([0.28 * np.cos(turn), 0.24 * np.sin(turn)])
    return [tuple(pixel) for pixel in ((0.5 + offsets.T) * size).astype(int).tolist()]


class Window:
    def __init__(self, home, first=None, size=(1024, 640)):
        self.app = open_window(home, size)
        self.app.open("home")
        if first:
            self.app.push(first(self.app))
        self.frames()

    @property
    def screen(self):
        return self.app.screen

    @property
    def messages(self):
        return [toast.text for toast in self.app.notices.toasts]

    def close(self):
        self.app.quit()
        self.app.window.destroy()

    def frames(self, count=1, dt=1 / 60):
        for _ in range(count):
            pygame.event.clear()
            self.app.frame(dt, [])

    def send(self, kind, **fields):
        self.app.frame(1 / 60, [pygame.Event(kind, fields)])

    def until(self, condition, dt=1 / 60, patience_s=120):
        deadline = time.monotonic() + patience_s
        while not condition():
            assert time.monotonic() < deadline, f"still waiting; messages: {self.messages}"
            self.frames(dt=dt)
            time.sleep(0.002)

    def settle(self):
        """Wait for background tasks and spinners."""
        self.until(lambda: not self.app.tasks.pending and not isinstance(self.screen, Loading))
        self.frames()

    def hold(self, key, kind=pygame.KEYDOWN):
        *modifiers, name = key.split("+")
        mod = pygame.KMOD_CTRL * ("ctrl" in modifiers) | pygame.KMOD_SHIFT * ("shift" in modifiers)
        self.send(kind, key=pygame.key.key_code(name), mod=mod, unicode="")

    def release(self, key):
        self.hold(key, pygame.KEYUP)

    def press(self, key):
        self.hold(key)
        self.release(key)

    def type(self, text):
        self.send(pygame.TEXTINPUT, text=text)

    def move(self, at):
        self.send(pygame.MOUSEMOTION, pos=tuple(at), rel=(0, 0), buttons=(0, 0, 0))

    def wheel(self, steps):
        self.send(pygame.MOUSEWHEEL, x=0, y=steps)

    def button(self, at, down, button=1):
        kind = pygame.MOUSEBUTTONDOWN if down else pygame.MOUSEBUTTONUP
        self.send(kind, pos=tuple(at), button=button)

    def drag(self, points, button=1):
        self.move(points[0])
        self.button(points[0], True, button)
        for point in points[1:]:
            self.move(point)
        self.button(points[-1], False, button)

    def click(self, target, button=1):
        """A pixel, a button's words, or the start of a widget's tooltip."""
        self.drag([self.find(target).rect.center if isinstance(target, str) else target], button)

    def find(self, words):
        widgets = self.screen.widgets
        found = [w for w in widgets if isinstance(w, Button) and value_of(w.text) == words]
        found += [w for w in widgets if w.solid and value_of(w.tip).startswith(words)]
        assert found, f"{type(self.screen).__name__} has no {words!r}"
        return found[0]

    def resize(self, size):
        self.app.window.size = size
        self.frames()

    def save(self, path):
        pygame.image.save(self.app.ui.surface, path)

    def storm(self, seed, actions=150):
        """Random input. The screen that is on top now is never left."""
        draw, depth = random.Random(seed), len(self.app.screens)

        def somewhere():
            width, height = self.app.window.size
            return draw.randrange(width), draw.randrange(height)

        def click_a_widget():
            solid = [w for w in self.screen.widgets if w.solid]
            self.click(draw.choice(solid).rect.center if solid else somewhere())

        moves = [
            click_a_widget,
            click_a_widget,
            lambda: self.press(draw.choice(STORM_KEYS)),
            lambda: self.hold(draw.choice(["up", "left", "right", "down"])),
            lambda: self.drag([somewhere() for _ in range(draw.randint(1, 5))], draw.randint(1, 3)),
            lambda: self.wheel(draw.randint(-3, 3)),
            lambda: self.type(draw.choice(["<b>", "é/\\", "7", "🌽"])),
            lambda: self.frames(3, dt=0.1),
            lambda: self.press("escape"),
        ]
        pop = self.app.pop
        self.app.pop = lambda: pop() if len(self.app.screens) > depth else None
        for _ in range(actions):
            draw.choice(moves)()
        self.app.pop = pop
