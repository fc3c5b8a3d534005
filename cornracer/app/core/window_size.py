"""How large the window is when it opens, and how small it may be made."""

SMALLEST_WINDOW = (800, 500)  # pixels, unless the desktop is smaller still
LARGEST_SHARE = 0.9  # of the desktop
ASPECT = 1.6
FRAME = (8, 80)  # pixels to leave for the window's borders, its title bar and a task bar


def size_for(desktop: tuple[int, int]) -> tuple[int, int]:
    """Return the size in pixels at which the window opens. It always fits on the desktop."""
    usual = min(desktop[0], desktop[1] * ASPECT) * LARGEST_SHARE
    widest = min(desktop[0] - FRAME[0], (desktop[1] - FRAME[1]) * ASPECT)
    width = min(max(usual, SMALLEST_WINDOW[0]), widest)
    return round(width), round(width / ASPECT)
