"""Text, panels and icons at the window's scale."""

from functools import lru_cache

import pygame
from pygame import Rect, Surface
from pygame.typing import Point

from cornracer.app.core import theme, typesetting
from cornracer.app.core.icons import icon
from cornracer.app.core.theme import Colour

DESIGN_SIZE = (1280, 800)
SMALLEST_TEXT = 9  # pixels; in a small window, text stops shrinking where it can still be read
# Large text is this many times the size. Letters then just fill the height of a normal line, so
# every layout keeps its rows. Headings stop growing at LARGEST_TEXT design units.
LARGE_TEXT, LARGEST_TEXT = 1.4, 27


class Painter:
    """Draws on one surface. Places are in pixels; sizes are design units, which `px` converts.

    The surface is always at least `DESIGN_SIZE` units large. `anchor` names the attribute of a
    `Rect` that lies at the given place. Text is never read as markup.

    With `large_text`, text grows as far as the room that it is given allows.
    """

    def __init__(
        self, surface: Surface, scale: float | None = None, large_text: bool = False
    ) -> None:
        self.surface, self.large_text = surface, large_text
        self.scale = scale or min(a / b for a, b in zip(surface.size, DESIGN_SIZE, strict=True))

    def px(self, units: float) -> int:
        """Return a size in design units as pixels. A positive size is at least one pixel."""
        return round(units * self.scale) or int(units > 0)

    def on(self, surface: Surface) -> "Painter":
        """Return a painter of another surface, with the same scale and size of text."""
        return Painter(surface, self.scale, self.large_text)

    @property
    def normal(self) -> "Painter":
        """The same painter without large text. It measures the least room that text needs."""
        return Painter(self.surface, self.scale) if self.large_text else self

    def font_sizes(self, size: float) -> range:
        """Return the sizes in pixels that text may have, from the largest down to the normal."""
        normal = max(self.px(size), SMALLEST_TEXT)
        large = self.px(min(size * LARGE_TEXT, LARGEST_TEXT)) if self.large_text else 0
        return range(max(large, normal), normal - 1, -1)

    def text(
        self,
        text: str,
        at: Point,
        size: float = 15,
        colour: Colour = theme.TEXT,
        *,
        bold: bool = False,
        anchor: str = "topleft",
        width: int | None = None,
    ) -> Rect:
        """Draw one line, cut short if it is more than `width` pixels wide, and return its box."""
        style, sizes = "Bold" if bold else "Regular", self.font_sizes(size)
        pixels = typesetting.size_for_line(text, sizes, style, width)
        words = typesetting.line(text, pixels, colour, style, width)
        box = Rect(0, 0, words.width, typesetting.line_height(sizes[-1], style))
        setattr(box, anchor, at)
        self.place(words, box.center, "center")
        return box

    def text_width(self, text: str, size: float = 15, bold: bool = False) -> int:
        """Return the width of a line in pixels."""
        return typesetting.width_of(text, self.font_sizes(size)[0], "Bold" if bold else "Regular")

    def wrapped(
        self, text: str, width: int, size: float = 15, colour: Colour = theme.MUTED
    ) -> Surface:
        """Return a picture of text wrapped to `width` pixels."""
        return typesetting.paragraph(text, self.font_sizes(size)[0], colour, width)

    def paragraph(
        self, text: str, box: Rect, size: float = 15, colour: Colour = theme.MUTED
    ) -> Rect:
        """Draw text wrapped to the box's width, from its top, and return the room taken."""
        pixels = typesetting.size_for_paragraph(text, self.font_sizes(size), box.size)
        return self.place(typesetting.paragraph(text, pixels, colour, box.width), box.topleft)

    def panel(
        self, box: Rect, colour: Colour = theme.PANEL, radius: float = 12, alpha: int = 255
    ) -> None:
        """Draw a filled box with round corners."""
        if box.width > 0 and box.height > 0:
            self.surface.blit(rounded(box.size, self.px(radius), colour, alpha), box)

    def icon(self, name: str, centre: Point, size: float = 20, colour: Colour = theme.TEXT) -> Rect:
        """Draw an icon of `icons.ICONS`, and return its box."""
        return self.place(icon(name, self.px(size), colour), centre, "center")

    def keycap(
        self, key: str, at: Point, colour: Colour = theme.MUTED, anchor: str = "midleft"
    ) -> Rect:
        """Draw a shortcut's name as a small key, and return its box."""
        box = Rect(0, 0, self.keycap_width(key), self.px(20))
        setattr(box, anchor, at)
        self.panel(box, colour, 5, alpha=48)
        width = box.width - self.px(4)
        self.text(key, box.center, 11.5, colour, bold=True, anchor="center", width=width)
        return box

    def keycap_width(self, key: str) -> int:
        """Return the width of a `keycap` in pixels."""
        return max(self.normal.text_width(key, 11.5, bold=True) + self.px(10), self.px(20))

    def caption(self, words: str, box: Rect, anchor: str = "topleft") -> None:
        """Draw a small heading in capitals, at the box's `anchor`."""
        at = getattr(box, anchor)
        self.text(words.upper(), at, 11, theme.MUTED, bold=True, anchor=anchor, width=box.width)

    def stat(self, label: str, value: str, box: Rect, colour: Colour = theme.TEXT) -> None:
        """Draw a small caption over a large figure. It needs 46 units of height."""
        self.caption(label, box)
        self.text(value, (box.x, box.y + self.px(14)), 22, colour, bold=True, width=box.width)

    def pill(
        self,
        text: str,
        at: Point,
        colour: Colour = theme.TEXT,
        anchor: str = "center",
        size: float = 15,
    ) -> Rect:
        """Draw a line on a dark ground, so that it can be read over the field. Return its box."""
        width = self.surface.width - self.px(80)
        pixels = typesetting.size_for_line(text, self.font_sizes(size), "Regular", width)
        words = typesetting.line(text, pixels, colour, width=width)
        box = words.get_rect().inflate(self.px(1.8 * size), self.px(0.8 * size))
        setattr(box, anchor, at)
        self.panel(box, theme.NIGHT, size, alpha=225)
        self.place(words, box.center, "center")
        return box

    def spinner(self, centre: Point, size: float = 28) -> None:
        """Draw the ring of dots that turns while the user waits."""
        turn, dots = pygame.time.get_ticks() / 900, 8
        for dot in range(dots):
            at = pygame.Vector2(self.px(size) * 0.4, 0).rotate(360 * dot / dots) + centre
            colour = theme.mix(theme.RAISED, theme.GOLD, (dot / dots - turn) % 1)
            pygame.draw.aacircle(self.surface, colour, at, self.px(size) / 10)

    def place(self, image: Surface, at: Point, anchor: str = "topleft") -> Rect:
        """Draw a picture, and return its box."""
        box = image.get_rect(**{anchor: at})
        self.surface.blit(image, box)
        return box


def lap_time(seconds: float | None) -> str:
    """Return seconds as a stopwatch shows them: 41.27 s, or 1:03.50."""
    if seconds is None or not 0 <= seconds < 1e9:
        return "–"
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}" if minutes else f"{hundredths / 100:.2f} s"


def distance(metres: float) -> str:
    """Return metres as text: 850 m, or 1.25 km."""
    return f"{metres / 1000:,.2f} km" if metres >= 1000 else f"{metres:.0f} m"


@lru_cache(maxsize=96)
def rounded(size: tuple[int, int], radius: int, colour: Colour, alpha: int = 255) -> Surface:
    """Return a picture of a rectangle with smooth corners."""
    shape = Surface(size, pygame.SRCALPHA)
    shape.fill((*colour, alpha))
    radius = min(radius, min(size) // 2)
    disc = Surface((8 * radius, 8 * radius), pygame.SRCALPHA)
    disc.fill((255, 255, 255, 0))
    pygame.draw.circle(disc, "white", disc.get_rect().center, 4 * radius)
    disc = pygame.transform.smoothscale(disc, (2 * radius, 2 * radius))
    for right, low in ((0, 0), (0, 1), (1, 0), (1, 1)):
        at = right * (size[0] - radius), low * (size[1] - radius)
        shape.blit(disc, at, (right * radius, low * radius, radius, radius), pygame.BLEND_RGBA_MULT)
    return shape
