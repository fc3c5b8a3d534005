import json
import subprocess
import sys

import numpy as np
import pytest
import shapely
from PIL import Image
from readers.scenes import GRASS, ellipse, painted, saved, written

from cornracer.cli import main

CIRCLE = "x,y\n" + "".join(f"{x},{y}\n" for x, y in ellipse(100, 100))


@pytest.fixture
def track(capsys):
    def run(*words):
        assert main(["track", *map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_info_measures_a_circle(tmp_path, track):
    info = track("info", written(tmp_path / "ring.csv", CIRCLE), "--width", 10)
    assert (info["name"], info["closed"]) == ("ring", True)
    assert info["length_m"] == pytest.approx(200 * np.pi, rel=0.005)
    assert shapely.from_wkt(info["road_wkt"]).area == pytest.approx(2000 * np.pi, rel=0.01)
    flat_out = 2 * np.pi * np.sqrt(100 / (1.2 * 9.81))
    assert flat_out * 0.95 < info["reference_s"] < flat_out * 1.25


def test_an_imported_picture_opens_by_name_as_the_same_road_and_replaces_nothing(tmp_path, track):
    path = saved(painted(), tmp_path / "a.png")
    first = track("import", path, "--name", "My/bean")
    second = track("import", path, "--name", "My/bean", "--scale", 2, "--reverse")
    assert track("info", "My/bean")["road_wkt"] == first["road_wkt"]
    assert second["name"] == "My/bean-2"
    assert track("info", second["name"])["length_m"] == pytest.approx(2 * first["length_m"])
    assert np.cos(second["start"][2] - first["start"][2]) == pytest.approx(-1)


def test_mapped_chooses_the_kind_for_the_cars_venue(track):
    assert track("generate", "--mapped", "--seed", 4)["name"] == "raceway-4"
    assert track("generate", "--mapped", "--seed", 4, "--car", "f1tenth")["name"] == "room-4"


def test_a_seed_generates_the_same_track_again(track):
    first = track("generate", "--car", "f1tenth", "--name", "mine")
    again = track("generate", "--car", "f1tenth", "--seed", first["seed"])
    assert again["road_wkt"] == track("info", "mine")["road_wkt"]


def test_the_drawing_shows_the_original_and_replaces_only_an_earlier_drawing(
    tmp_path, track, capsys
):
    path, drawing = saved(painted(), tmp_path / "a.png"), tmp_path / "seen.png"
    before = path.read_bytes()
    track("info", "oval", "--png", drawing)
    track("info", path, "--png", drawing)
    assert Image.open(drawing).getpixel((800, 600)) == GRASS
    assert main(["track", "info", "oval", "--png", str(path)]) == 2
    assert "a.png: This exists" in capsys.readouterr().err and path.read_bytes() == before


def test_a_csv_or_a_saved_track_loads_no_heavy_library(tmp_path, home):
    paths = [str(written(tmp_path / "a.csv", CIRCLE)), str(home.tracks.find("oval"))]
    script = (
        "import sys, pathlib; from cornracer.track.readers import read_track;"
        f"[read_track(pathlib.Path(path)) for path in {paths}];"
        "print({'scipy', 'PIL', 'numba'} & set(sys.modules))"
    )
    root = home.tracks.find("oval").parents[1]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root).strip() == b"set()"
