"""The palette and pygame_gui's theme. Colours that carry meaning are Okabe and Ito's."""

from typing import Any

import numpy as np

Colour = tuple[int, int, int]

NIGHT = (17, 28, 23)  # behind everything, and inside charts and fields
PANEL = (26, 41, 34)
RAISED = (42, 63, 52)
HOVER = (59, 86, 70)
TEXT = (247, 243, 227)
MUTED = (163, 184, 165)
FAINT = (98, 121, 106)

GOLD = (255, 200, 61)  # the accent: you, the leader, the main button
SKY = (86, 180, 233)
RED = (232, 100, 36)
GREEN = (32, 190, 144)
PINK = (214, 131, 177)
BLUE = (30, 130, 200)
WHITE = (245, 245, 240)
FRIEND = (255, 150, 220)  # a friend's ghost
CAR_COLOURS = (GOLD, SKY, PINK, GREEN, RED, WHITE, BLUE, (150, 120, 230))

SOIL = (58, 86, 40)
VERGE = (150, 128, 78)
TARMAC = (57, 60, 68)

_RAMP = np.array([(120, 80, 220), (60, 140, 235), (50, 200, 180), (190, 225, 80), (255, 235, 90)])

# Each style's background, background under the pointer, and text.
BUTTON_STYLES: dict[str, tuple[Colour, Colour, Colour]] = {
    "normal": (RAISED, HOVER, TEXT),
    "primary": (GOLD, (255, 218, 112), NIGHT),
    "quiet": (PANEL, RAISED, TEXT),
}
SELECTED = (222, 232, 205)


def mix(first: Colour, second: Colour, share: float) -> Colour:
    """Return the colour that lies `share` of the way from the first to the second."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue


def ramp(shares: np.ndarray) -> np.ndarray:
    """Return (n, 3) colours from violet at 0 to yellow at 1. They also grow lighter."""
    stops = np.linspace(0, 1, len(_RAMP))
    return np.stack([np.interp(shares, stops, c) for c in _RAMP.T], axis=-1).astype(np.uint8)


def swatches() -> list[Colour]:
    """Return the colours of things that move, which a GIF's first frame may lack."""
    cars = [mix(colour, TARMAC, share) for colour in CAR_COLOURS for share in (0, 0.3, 0.6)]
    return [*cars, TEXT, NIGHT, *map(tuple, ramp(np.linspace(0, 1, 24)).tolist())]


def gui_theme(scale: float) -> dict[str, Any]:
    """Return the palette as a pygame_gui theme."""
    shape = {
        "shape": "rounded_rectangle",
        "shape_corner_radius": str(round(8 * scale)),
        "shadow_width": "0",
        "border_width": "0",
    }
    theme: dict[str, Any] = {
        f"#{style}": {
            "misc": shape,
            "colours": _hex(
                normal_bg=normal,
                hovered_bg=hovered,
                active_bg=mix(normal, NIGHT, 0.25),
                selected_bg=SELECTED,
                disabled_bg=PANEL if style == "quiet" else mix(PANEL, RAISED, 0.4),
            ),
        }
        for style, (normal, hovered, _) in BUTTON_STYLES.items()
    }
    theme["text_entry_line"] = {
        "misc": {**shape, "border_width": "1", "padding": f"{round(10 * scale)},2"},
        "colours": _hex(
            dark_bg=NIGHT,
            normal_border=FAINT,
            normal_text=TEXT,
            selected_bg=GOLD,
            selected_text=NIGHT,
            text_cursor=GOLD,
        ),
    }
    return theme


def _hex(**colours: Colour) -> dict[str, str]:
    return {name: "#" + bytes(colour).hex() for name, colour in colours.items()}
