"""Lays a screen out by cutting strips off a rectangle."""

from pygame import Rect


class Space:
    """A rectangle still to fill. Each cut takes design units, returns pixels and leaves a gap."""

    def __init__(self, rect: Rect, scale: float, gap: float = 8) -> None:
        self.rect, self._scale, self._gap = Rect(rect), scale, gap

    def left(self, units: float, gap: float | None = None) -> Rect:
        """Cut a strip off the left, and return it."""
        size, step = self._cut(units, gap, self.rect.width)
        strip = Rect(self.rect.topleft, (size, self.rect.height))
        self.rect.x += step
        self.rect.width -= step
        return strip

    def right(self, units: float, gap: float | None = None) -> Rect:
        """Cut a strip off the right, and return it."""
        size, step = self._cut(units, gap, self.rect.width)
        strip = Rect(self.rect.right - size, self.rect.y, size, self.rect.height)
        self.rect.width -= step
        return strip

    def top(self, units: float, gap: float | None = None) -> Rect:
        """Cut a strip off the top, and return it."""
        size, step = self._cut(units, gap, self.rect.height)
        strip = Rect(self.rect.topleft, (self.rect.width, size))
        self.rect.y += step
        self.rect.height -= step
        return strip

    def bottom(self, units: float, gap: float | None = None) -> Rect:
        """Cut a strip off the bottom, and return it."""
        size, step = self._cut(units, gap, self.rect.height)
        strip = Rect(self.rect.x, self.rect.bottom - size, self.rect.width, size)
        self.rect.height -= step
        return strip

    def columns(self, count: int) -> list[Rect]:
        """Return all of the room in equal parts, side by side."""
        gap = round(self._gap * self._scale)
        pitch = (self.rect.width + gap) / count
        x, y, _, height = self.rect
        return [Rect(x + round(i * pitch), y, int(pitch) - gap, height) for i in range(count)]

    def grid(self, columns: int, rows: int) -> list[Rect]:
        """Return all of the room in equal parts, in reading order."""
        gap = round(self._gap * self._scale)
        pitch = (self.rect.height + gap) / rows
        return [
            Rect(column.x, column.y + round(row * pitch), column.width, int(pitch) - gap)
            for row in range(rows)
            for column in self.columns(columns)
        ]

    def _cut(self, units: float, gap: float | None, room: int) -> tuple[int, int]:
        size = round(units * self._scale)
        return size, min(size + round((self._gap if gap is None else gap) * self._scale), room)
