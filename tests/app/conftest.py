import pytest
from harness import Window


@pytest.fixture
def window(home):
    """The app on its home screen, without a display."""
    window = Window(home)
    yield window
    window.close()
