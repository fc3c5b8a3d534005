"""The window: the only package that imports pygame.

`shell` has the loop and `screen` the base of every screen. `ui` holds what is measured in pixels,
`scene` what is measured in metres, and `screens` and `challenges` the screens.
"""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")
