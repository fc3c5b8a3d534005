"""The yardstick: f1tenth_gym's 20-beam laser alone, called from a compiled loop."""

import importlib.util
import sys
import tempfile
from pathlib import Path

import numba
import numpy as np
import shapely
from PIL import Image, ImageDraw

from benchmarks.table import timed
from cornracer.track.line import left_normals
from cornracer.track.model import Track

RESOLUTION = 0.058  # m a pixel, as in the peer's own circuit maps
POSES_PER_POINT = 200

_SCAN_SETTINGS = (
    "theta_dis fov num_beams theta_index_increment sines cosines eps orig_x orig_y orig_c orig_s "
    "map_height map_width map_resolution dt max_range"
)


def scans_per_second(checkout: Path, track: Track) -> float:
    """On a 1/10-scale track, with poses in driving order: the peer's best case."""
    source = checkout / "gym/f110_gym/envs/laser_models.py"
    spec = importlib.util.spec_from_file_location("laser_models", source)
    peer = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(peer)
    laser, get_scan = peer.ScanSimulator2D(20, 4.7), peer.get_scan
    with tempfile.TemporaryDirectory() as folder:
        laser.set_map(str(write_map(track, Path(folder))), ".png")
    settings = tuple(getattr(laser, name) for name in _SCAN_SETTINGS.split())

    @numba.njit
    def scan(poses: np.ndarray, settings: tuple) -> float:
        return sum([get_scan(pose, *settings).sum() for pose in poses])

    poses = _poses(track)
    scan(poses[:1], settings)
    return len(poses) / timed(lambda: scan(poses, settings))


def write_map(track: Track, folder: Path) -> Path:
    """Write the track as the peer's map, and return the path of its YAML file."""
    low, high = np.reshape(track.road.bounds, (2, 2)) + np.array([[-1], [1]])
    picture = Image.new("L", tuple(((high - low) / RESOLUTION).astype(int)))
    for index, ring in enumerate(shapely.get_rings(track.road)):
        pixels = (shapely.get_coordinates(ring) - low) / RESOLUTION
        ImageDraw.Draw(picture).polygon(pixels.ravel().tolist(), fill=0 if index else 255)
    picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(folder / "map.png")
    (folder / "map.yaml").write_text(f"resolution: {RESOLUTION}\norigin: [{low[0]}, {low[1]}, 0]")
    return folder / "map.yaml"


def _poses(track: Track) -> np.ndarray:
    at = np.repeat(np.arange(len(track.centre)), POSES_PER_POINT)
    aside, turn = np.random.default_rng(0).uniform(-1, 1, (2, len(at)))
    offsets = (
        left_normals(track.centre, track.closed)[at] * (0.36 * aside * track.widths[at])[:, None]
    )
    return np.column_stack([track.centre[at] + offsets, track.headings[at] + 0.3 * turn])
