"""The window: the only package that imports pygame.

Each layer imports only from those before it:

- `core`: the `Host` protocol, text and shapes in pixels, and services such as sound.
- `scene`: the track and the cars, in metres. It can draw on any surface, without a window.
- `ui`: widgets, dialogs and the base classes of screens.
- `features`: the screens, which open each other by the names in `routes`.
- `window` and `main`: the loop, and the function that starts it.
"""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")
