"""A painted picture as a few surfaces, each of one colour, shade or texture."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy.sparse.csgraph import connected_components

Pixels = NDArray[np.int16]  # (rows, columns, 3)
Labels = NDArray[np.uint8]

MOST_COLOURS = 24
CLEAR, OTHER = MOST_COLOURS, MOST_COLOURS + 1  # the labels of transparency and of rare colours
_LABELS = OTHER + 1
_RAREST = 0.002  # of the picture
# Distances between colours, whose channels run from 0 to 255.
_SAME, _REACH, _KINDRED = 22.0, 56.0, 64.0
_FLAT, _GRAINY, _SOFT = 12, 7, 4


def surfaces(picture: Image.Image) -> tuple[Labels, NDArray[np.int16]]:
    """Each pixel's surface, and how sharply the colour changes there. The picture is RGBA."""
    clear = np.asarray(picture.getchannel("A")) < 128
    pixels, steps = _calmed(picture.convert("RGB"), clear)
    coarse = pixels >> 3
    codes = (coarse[..., 0] << 10) | (coarse[..., 1] << 5) | coarse[..., 2]
    counts = np.bincount(codes[(steps <= _FLAT) & ~clear], minlength=1 << 15)
    cube = np.indices((32, 32, 32)).reshape(3, -1).T * 8.0 + 4
    palette = _palette(cube, counts, _RAREST * codes.size)
    labels = _nearest(cube, palette)[codes]
    labels[clear] = CLEAR
    steps[_edges(clear)] = 255
    return _blends(labels, steps, palette)[labels], steps


def _calmed(picture: Image.Image, clear: NDArray[np.bool_]) -> tuple[Pixels, NDArray[np.int16]]:
    """Blurred just enough to hide grain."""
    for radius in (0, 1, 2):
        pixels = np.asarray(picture.filter(ImageFilter.BoxBlur(radius)), np.int16)
        steps = _steps(pixels)
        if clear.all() or np.percentile(steps[::3, ::3][~clear[::3, ::3]], 80) <= _GRAINY:
            break
    return pixels, steps


def _steps(pixels: Pixels) -> NDArray[np.int16]:
    """The greatest change in any channel towards the next pixel right or down."""
    steps = np.zeros(pixels.shape[:2], np.int16)
    for channel in np.moveaxis(pixels, 2, 0):
        np.maximum(steps[1:], np.abs(np.diff(channel, axis=0)), out=steps[1:])
        np.maximum(steps[:, 1:], np.abs(np.diff(channel, axis=1)), out=steps[:, 1:])
    return steps


def _edges(labels: np.ndarray) -> NDArray[np.bool_]:
    edges = np.zeros(labels.shape, bool)
    edges[1:] = labels[1:] != labels[:-1]
    edges[:, 1:] |= labels[:, 1:] != labels[:, :-1]
    return edges


def _palette(cube: np.ndarray, counts: np.ndarray, rarest: float) -> np.ndarray:
    """The commonest colours that differ from each other."""
    colours, counts = cube[counts > 0], counts[counts > 0]
    palette: list[np.ndarray] = []
    for _ in range(3 * MOST_COLOURS):
        if len(palette) == MOST_COLOURS or not counts.any():
            break
        near = np.linalg.norm(colours - colours[counts.argmax()], axis=1) <= _SAME
        if counts[near].sum() >= rarest:
            palette.append(np.average(colours[near], axis=0, weights=counts[near]))
        counts[near] = 0
    return np.reshape(palette, (-1, 3))


def _nearest(cube: np.ndarray, palette: np.ndarray) -> Labels:
    labels, least = np.full(len(cube), OTHER, np.uint8), np.full(len(cube), _REACH**2)
    for label, colour in enumerate(palette):
        apart = ((cube - colour) ** 2).sum(axis=1)
        labels[apart < least] = label
        least = np.minimum(least, apart)
    return labels


def _blends(labels: Labels, steps: np.ndarray, palette: np.ndarray) -> Labels:
    """A new label for each: kindred colours that fade or mingle into each other become one."""
    apart = np.full((_LABELS, _LABELS), np.inf)
    apart[: len(palette), : len(palette)] = np.linalg.norm(palette[:, None] - palette, axis=2)
    meetings, soft = _meetings(labels, steps) * (apart < _KINDRED)
    areas = np.bincount(labels.ravel(), minlength=_LABELS)[:, None]
    fringe = meetings.sum(axis=1, keepdims=True) > 0.25 * areas
    # A grain or a blurred edge joins only its main neighbour, or it would link road and ground.
    mingling = fringe & (meetings > 0) & (meetings == meetings.max(axis=1, keepdims=True))
    fading = (soft > 0.05 * meetings) & (soft > 12) & ~fringe & ~fringe.T
    groups = connected_components(mingling | fading, directed=False)[1]
    return np.unique(groups, return_index=True)[1][groups].astype(np.uint8)


def _meetings(labels: Labels, steps: np.ndarray) -> np.ndarray:
    """(2, labels, labels): how many pixels of each two labels adjoin, and how many do so softly."""
    counts = np.zeros((2, _LABELS**2))
    for one, step in ((labels, steps), (labels.T, steps.T)):
        differ = one[:-1] != one[1:]
        pairs = one[:-1][differ].astype(int) * _LABELS + one[1:][differ]
        soft = pairs[step[1:][differ] <= _SOFT]
        counts += [np.bincount(some, minlength=_LABELS**2) for some in (pairs, soft)]
    square = counts.reshape(2, _LABELS, _LABELS)
    return square + square.transpose(0, 2, 1)
