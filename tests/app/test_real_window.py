"""The real program in a real window, with mouse and key events from the X server."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import blob

MAIN = Path(__file__).parents[2] / "main.py"


def run_without_display(*words, **variables):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR")
    env = {name: value for name, value in os.environ.items() if name not in hidden} | variables
    argv = [sys.executable, MAIN, *words]
    return subprocess.run(argv, env=env, capture_output=True, text=True, timeout=120)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_gets_a_plain_message():
    done = run_without_display("draw")
    assert (done.returncode, done.stdout) == (2, "")
    assert "no display" in done.stderr


def test_two_pygames_get_a_plain_message(tmp_path):
    (tmp_path / "pygame-2.6.1.dist-info").mkdir()
    (tmp_path / "pygame-2.6.1.dist-info" / "METADATA").write_text("Name: pygame\nVersion: 2.6.1\n")
    done = run_without_display(PYTHONPATH=str(tmp_path))
    assert (done.returncode, done.stdout) == (2, "")
    assert "pip uninstall" in done.stderr


def wait_for(condition, what):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


class Desktop:
    def __init__(self, display):
        # xdotool cannot read the window titles that SDL writes in the C.UTF-8 locale.
        self.env = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11", "LC_ALL": "C"}

    def xdotool(self, *words):
        argv = ["xdotool", *map(str, words)]
        return subprocess.run(argv, env=self.env, capture_output=True, text=True).stdout

    def window(self, title):
        name = f"^{re.escape(title)}.*Corn Racer$"
        return wait_for(
            lambda: self.xdotool("search", "--onlyvisible", "--name", name), title
        ).split()[0]

    def stroke(self, window, points_for):
        size = re.search(r"(\d+)x(\d+)", self.xdotool("getwindowgeometry", window)).groups()
        first, *rest = (
            ("mousemove", "--window", window, *at) for at in points_for([*map(int, size)])
        )
        self.xdotool(
            *first, "sleep", 0.2, "mousedown", 1, *(w for move in rest for w in move), "mouseup", 1
        )

    @contextmanager
    def program(self, *words):
        """It is ended as closing its window ends it: SDL turns the signal into a quit event."""
        argv, pipe = [sys.executable, MAIN, *words], subprocess.PIPE
        with subprocess.Popen(argv, env=self.env, stdout=pipe, stderr=pipe, text=True) as process:
            try:
                yield
                process.terminate()
                out, err = process.communicate(timeout=60)
                assert (process.returncode, out) == (0, ""), err
                assert "Traceback" not in err
            finally:
                process.kill()


@pytest.fixture
def desktop(request):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs Xvfb and xdotool")
    size = getattr(request, "param", "1280x800")
    argv = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", f"{size}x24"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield Desktop(f":{int(server.stdout.readline())}")
        server.terminate()


def test_closing_the_window_at_once_ends_the_program_quietly(desktop):
    with desktop.program():
        desktop.window("")


@pytest.mark.parametrize("desktop", ["640x480", "800x600", "1024x640"], indirect=True)
def test_the_window_opens_inside_a_small_screen(desktop):
    with desktop.program():
        geometry = desktop.xdotool("getwindowgeometry", "--shell", desktop.window(""))
    x, y, width, height = map(int, re.findall(r"=(-?\d+)", geometry)[1:5])
    screen_width, screen_height = map(int, desktop.xdotool("getdisplaygeometry").split())
    assert 0 <= x <= screen_width - width
    assert 30 <= y <= screen_height - height  # with room for a title bar
    assert width > 0.85 * screen_width


def test_a_drawn_track_is_driven_evolved_on_and_replayed_after_a_restart(desktop, home):
    def champion():
        own = [entry.item for entry in home.autopilots.entries() if not entry.shipped]
        return own and own[0] and own[0].lap_s and own[0]

    def laps():
        return list(home.folder.glob("profile/laps/*.json"))

    def dash(size):
        return [(x, size[1] // 2) for x in range(size[0] // 3, size[0] // 2, 10)]

    with desktop.program("draw"):
        desktop.stroke(desktop.window("Editor"), dash)
        desktop.xdotool("key", "1")
        desktop.window("Drive drawing")
        desktop.xdotool("keydown", "Up")
        assert 2 < json.loads(wait_for(laps, "a personal best")[0].read_text())["lap_s"] < 8
        desktop.xdotool("keyup", "Up", "key", "Escape")
        desktop.stroke(desktop.window("Editor"), blob)
        desktop.xdotool("key", "3")
        desktop.window("Evolve drawing-2")
        desktop.xdotool("key", "t")
        wait_for(champion, "a champion that laps")
    assert home.tracks.load("drawing-2").closed

    with desktop.program():
        desktop.xdotool(
            "mousemove", "--window", desktop.window(""), 50, 50, "sleep", 0.3, "key", "2"
        )
        desktop.window(f"Replay {champion().name} on drawing-2")
