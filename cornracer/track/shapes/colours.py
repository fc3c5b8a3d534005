"""Colour segmentation: a picture divided into a few surfaces, each of one colour or texture."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy.sparse.csgraph import connected_components

Pixels = NDArray[np.int16]  # (rows, columns, 3)
Labels = NDArray[np.uint8]

MOST_COLOURS = 24
CLEAR, OTHER = MOST_COLOURS, MOST_COLOURS + 1  # the labels of transparency and of rare colours
_LABELS = OTHER + 1
_SMALLEST_SHARE = 0.002  # of the picture
# Distances between colours, whose channels run from 0 to 255.
_SAME, _REACH, _SIMILAR = 22.0, 56.0, 64.0
_FLAT, _GRAINY, _SOFT = 12, 7, 4


def segment_colours(picture: Image.Image) -> tuple[Labels, NDArray[np.int16]]:
    """Return each pixel's surface label and its colour gradient, both (rows, columns).

    The picture is RGBA. The gradient is in levels (0 to 255) per pixel.
    """
    clear = np.asarray(picture.getchannel("A")) < 128
    pixels, gradient = _denoised(picture.convert("RGB"), clear)
    coarse = pixels >> 3
    codes = (coarse[..., 0] << 10) | (coarse[..., 1] << 5) | coarse[..., 2]
    counts = np.bincount(codes[(gradient <= _FLAT) & ~clear], minlength=1 << 15)
    cube = np.indices((32, 32, 32)).reshape(3, -1).T * 8.0 + 4
    palette = _palette(cube, counts, _SMALLEST_SHARE * codes.size)
    labels = _nearest(cube, palette)[codes]
    labels[clear] = CLEAR
    gradient[_edges(clear)] = 255
    return _merge_similar(labels, gradient, palette)[labels], gradient


def _denoised(picture: Image.Image, clear: NDArray[np.bool_]) -> tuple[Pixels, NDArray[np.int16]]:
    """Return the pixels blurred just enough to hide grain, and their gradient."""
    for radius in (0, 1, 2):
        pixels = np.asarray(picture.filter(ImageFilter.BoxBlur(radius)), np.int16)
        gradient = _gradient(pixels)
        if clear.all() or np.percentile(gradient[::3, ::3][~clear[::3, ::3]], 80) <= _GRAINY:
            break
    return pixels, gradient


def _gradient(pixels: Pixels) -> NDArray[np.int16]:
    """Return the greatest change in any channel from the pixel above or to the left."""
    gradient = np.zeros(pixels.shape[:2], np.int16)
    for channel in np.moveaxis(pixels, 2, 0):
        np.maximum(gradient[1:], np.abs(np.diff(channel, axis=0)), out=gradient[1:])
        np.maximum(gradient[:, 1:], np.abs(np.diff(channel, axis=1)), out=gradient[:, 1:])
    return gradient


def _edges(labels: np.ndarray) -> NDArray[np.bool_]:
    """Return which pixels differ from the one above or to the left."""
    edges = np.zeros(labels.shape, bool)
    edges[1:] = labels[1:] != labels[:-1]
    edges[:, 1:] |= labels[:, 1:] != labels[:, :-1]
    return edges


def _palette(cube: np.ndarray, counts: np.ndarray, rarest: float) -> np.ndarray:
    """Return the commonest colours (n, 3) that differ from each other."""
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
    """Return each colour's nearest label in the palette, or OTHER if none is near."""
    labels, least = np.full(len(cube), OTHER, np.uint8), np.full(len(cube), _REACH**2)
    for label, colour in enumerate(palette):
        apart = ((cube - colour) ** 2).sum(axis=1)
        labels[apart < least] = label
        least = np.minimum(least, apart)
    return labels


def _merge_similar(labels: Labels, gradient: np.ndarray, palette: np.ndarray) -> Labels:
    """Return a new label for each. Similar colours that fade or mix into each other become one."""
    apart = np.full((_LABELS, _LABELS), np.inf)
    apart[: len(palette), : len(palette)] = np.linalg.norm(palette[:, None] - palette, axis=2)
    adjacent, soft = _adjacency(labels, gradient) * (apart < _SIMILAR)
    areas = np.bincount(labels.ravel(), minlength=_LABELS)[:, None]
    fringe = adjacent.sum(axis=1, keepdims=True) > 0.25 * areas
    # A grain or a blurred edge joins only its main neighbour, or it would link road and ground.
    is_fringe_of = fringe & (adjacent > 0) & (adjacent == adjacent.max(axis=1, keepdims=True))
    fades_into = (soft > 0.05 * adjacent) & (soft > 12) & ~fringe & ~fringe.T
    groups = connected_components(is_fringe_of | fades_into, directed=False)[1]
    return np.unique(groups, return_index=True)[1][groups].astype(np.uint8)


def _adjacency(labels: Labels, gradient: np.ndarray) -> np.ndarray:
    """Return (2, labels, labels): how many pixels of two labels adjoin, and how many softly."""
    counts = np.zeros((2, _LABELS**2))
    for one, step in ((labels, gradient), (labels.T, gradient.T)):
        differ = one[:-1] != one[1:]
        pairs = one[:-1][differ].astype(int) * _LABELS + one[1:][differ]
        soft = pairs[step[1:][differ] <= _SOFT]
        counts += [np.bincount(some, minlength=_LABELS**2) for some in (pairs, soft)]
    square = counts.reshape(2, _LABELS, _LABELS)
    return square + square.transpose(0, 2, 1)
