"""An output never replaces something that the command read, nor saved work."""

import json
import os
import py_compile

import pytest
from PIL import Image, ImageDraw
from shapes import ring

from cornracer import api
from cornracer.challenges.duel.evolution import DuelEvolution
from cornracer.cli import main

DRIVER = """
from pathlib import Path
import tuning

class Driver:
    def __init__(self):
        self.steer = float(Path(__file__).with_name("steer.csv").read_text())

    def plan(self, ranges, angle_min, angle_increment, speed):
        return self.steer, tuning.SPEED
"""
posix = pytest.mark.skipif(os.name == "nt", reason="needs links and POSIX permissions")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current folder, with a ROS map and a driver that has two files of its own."""
    monkeypatch.chdir(tmp_path)
    image = Image.new("L", (240, 240), 0)
    ImageDraw.Draw(image).ellipse((10, 10, 230, 230), outline=255, width=40)
    image.save("floor.png")
    (tmp_path / "floor.yaml").write_text("image: floor.png\nresolution: 0.05\norigin: [0, 0, 0]\n")
    (tmp_path / "mine.py").write_text(DRIVER)
    (tmp_path / "tuning.py").write_text("SPEED = 20.0\n")
    (tmp_path / "steer.csv").write_text("0.3")
    return tmp_path


def assert_refused(words, path, cause, capsys):
    before = path.read_bytes()
    assert main([*words.split(), str(path)]) == 2
    assert cause in capsys.readouterr().err
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("words", "read"),
    [
        ("replay ace-f1tenth floor.yaml --headless --telemetry", "floor.png"),
        ("replay ace-f1tenth floor.png --headless --telemetry", "floor.yaml"),
        ("race gap --track floor.yaml --headless --csv", "floor.png"),
        ("track info floor.yaml --png", "floor.png"),
        *(
            ("race mine.py --track oval --headless --csv", name)
            for name in ("mine.py", "tuning.py", "steer.csv")
        ),
    ],
)
def test_a_file_that_was_read_is_not_replaced(words, read, folder, capsys):
    assert_refused(words, folder / read, "reads that file", capsys)


def test_nor_is_a_driver_s_module_that_was_loaded_from_its_bytecode(folder, capsys):
    py_compile.compile("tuning.py")
    words = "race mine.py --track oval --headless --csv"
    assert_refused(words, folder / "tuning.py", "reads that file", capsys)


@posix
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_nor_is_it_replaced_through_a_link(link, folder, capsys):
    link("floor.png", "lap.csv")
    words = "replay ace-f1tenth floor.yaml --headless --telemetry"
    assert_refused(words, folder / "lap.csv", "reads that file", capsys)


@pytest.mark.parametrize(
    "words", ["track info oval --png", "race ace --track oval --headless --csv"]
)
def test_an_earlier_output_is_replaced(words):
    assert [main([*words.split(), "out"]) for _ in range(2)] == [0, 0]


def test_what_one_command_read_the_next_may_replace(folder):
    assert main(["race", "mine.py", "--track", "oval", "--headless", "--csv", "table.csv"]) == 0
    assert main(["export", "ace", "-o", "mine.py"]) == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", ["autopilot", "track", "mistyped"])
def test_saved_work_is_known_in_any_order_and_layout(kind, encoding, home, folder, capsys):
    source = home.tracks.find("grand-prix") if kind == "track" else home.autopilots.find("ace")
    text = "\n" * 80 + json.dumps(json.loads(source.read_text()), sort_keys=True, indent=60)
    (path := folder / "mine.json").write_text(text[:-1] if kind == "mistyped" else text, encoding)
    assert_refused("export rookie -o", path, "saved track, autopilot or run", capsys)


def test_a_log_with_a_note_on_top_is_saved_work(capsys):
    log = api.evolve(ring(), seed=1, population=4, generations=1, workers=1).files.log
    log.write_text("For Monday\n" + log.read_text())
    assert_refused("export rookie -o", log, "saved track, autopilot or run", capsys)


@posix
@pytest.mark.parametrize("mode", [0o600, 0o750])
def test_a_replaced_output_keeps_its_permissions(mode, folder):
    (folder / "mine.py").chmod(mode)
    assert main(["export", "ace", "-o", "mine.py"]) == 0
    assert (folder / "mine.py").stat().st_mode & 0o777 == mode


@posix
def test_renaming_deleting_and_restoring_keep_permissions(home):
    (path := api.save_track(ring())).chmod(0o600)
    trashed = home.tracks.delete(home.tracks.rename(path, "other")[0])
    assert home.tracks.restore(trashed).stat().st_mode & 0o777 == 0o600


def test_an_evolving_duelist_keeps_a_hand_edit(home):
    evolution = DuelEvolution(1, generations=1, population=4)
    evolution.step()
    path = evolution.save(home)
    assert evolution.save(home) == path
    path.write_text(edited := path.read_text() + "\n")
    assert evolution.save(home) != path and path.read_text() == edited
