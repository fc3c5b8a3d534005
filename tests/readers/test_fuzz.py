"""Damaged files give a sound track or a message, and nothing else."""

import json
import random
import re
import zipfile

import numpy as np
import pytest
import shapely
from readers.scenes import (
    chequered,
    ellipse,
    gpx,
    lon_lat,
    painted,
    ring_map,
    saved,
    svg,
    write_map,
    written,
)

from cornracer.base.errors import CornRacerError
from cornracer.track.readers import read_track

ROUNDS = 20
OVAL = ellipse(200, 100, 16).round(1)
KML = "<kml><Placemark><LineString><coordinates>{}</coordinates></LineString></Placemark></kml>"
SIDES = {"blue": 0.9, "yellow": 1.1}
TEXTS = {
    "cones.csv": "".join(
        f"{colour},{x:.1f},{y:.1f}\n" for colour in SIDES for x, y in OVAL * SIDES[colour] / 8
    ),
    "edges.csv": "left_x,left_y,right_x,right_y\n"
    + "".join(f"{x},{y},{1.1 * x:.1f},{1.1 * y:.1f}\n" for x, y in OVAL),
    "a.kml": KML.format(" ".join(f"{lon:.5f},{lat:.5f}" for lon, lat in lon_lat(OVAL))),
    "a.csv": "x,y,right,left\n" + "".join(f"{x},{y},5,6\n" for x, y in OVAL),
    "b.csv": "".join(f"{x};{y}\n" for x, y in OVAL).replace(".", ","),
    "a.geojson": json.dumps({"type": "LineString", "coordinates": lon_lat(OVAL).round(5).tolist()}),
    "a.gpx": gpx(lon_lat(OVAL)),
    "a.svg": svg(
        '<g transform="scale(2)"><path d="M0 0h200c50 0 50 90 0 90H0a45 45 0 0 1 0-90z"'
        ' stroke="red" stroke-width="9"/></g>'
    ),
    "b.svg": svg('<g fill="none" stroke="red"><circle r="110"/><ellipse rx="90" ry="80"/></g>'),
}
ODD = [
    b"",
    b"0",
    b"-1",
    b"nan",
    b"1e999",
    b"1e-300",
    b"1e30",
    b"9999",
    b'"',
    b"[]",
    b"\n",
    b"\0",
    b"\xff",
]


def damaged(data, chance):
    at = chance.randrange(len(data))
    numbers = list(re.finditer(rb"-?[\d.]+", data))
    number = chance.choice(numbers).span() if numbers else (at, at)
    return chance.choice(
        [
            data[:at],
            data[:at] + data[at + chance.randrange(1, 20) :],
            data[:at] + chance.randbytes(1) + data[at + 1 :],
            data[:at] + chance.choice(ODD) + data[at:],
            *[data[: number[0]] + chance.choice(ODD) + data[number[1] :]] * 3,
        ]
    )


def sample(folder, name):
    if name in TEXTS:
        return written(folder / name, TEXTS[name])
    if name == "a.npy":
        np.save(folder / name, np.hstack([OVAL, 0.9 * OVAL, 1.1 * OVAL]) / 20)
        return folder / name
    if name == "a.kmz":
        with zipfile.ZipFile(folder / name, "w") as archive:
            archive.writestr(zipfile.ZipInfo("doc.kml"), TEXTS["a.kml"], zipfile.ZIP_DEFLATED)
        return folder / name
    if name == "map.yaml":
        return write_map(folder, ring_map(), negate=0, free_thresh=0.2)
    return saved(chequered(painted(), 240, 265).reduce(3), folder / name)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [*TEXTS, "a.npy", "a.kmz", "map.yaml", "a.png", "a.jpg"])
def test_a_damaged_file_is_read_soundly_or_refused_by_name(tmp_path, name):
    path, chance = sample(tmp_path, name), random.Random(name)
    whole = path.read_bytes()
    assert read_track(path).closed
    for _ in range(ROUNDS):
        path.write_bytes(damaged(whole, chance))
        try:
            track = read_track(path)
        except CornRacerError as error:
            assert str(error).startswith(f"{path}: ")
        else:
            assert track.road.is_valid and track.road.contains(shapely.Point(track.start[:2]))
