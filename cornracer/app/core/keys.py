"""Key presses as the screens know them, whatever the keyboard's layout."""

import pygame
from pygame import Event

_SAME_AS = {"enter": "return", "[1]": "1", "[2]": "2", "[3]": "3"}  # the number pad


def latin_key(event: Event) -> int:
    """Return a key's code. A key of another alphabet gives the Latin letter in its place."""
    letter = getattr(event, "scancode", 0) - pygame.KSCAN_A
    return pygame.K_a + letter if 0 <= letter < 26 and event.key > 127 else event.key


def shortcut_name(event: Event) -> str:
    """Return a key press as shortcuts name it. A Mac's Command key counts as Ctrl."""
    digit = getattr(event, "scancode", 0) - pygame.KSCAN_1 + 1  # AZERTY shifts its digits
    name = str(digit) if 1 <= digit <= 9 else pygame.key.name(event.key)
    name = _SAME_AS.get(name, name)
    if event.mod & (pygame.KMOD_CTRL | pygame.KMOD_META):
        return "ctrl+" + "shift+" * bool(event.mod & pygame.KMOD_SHIFT) + name
    return name
