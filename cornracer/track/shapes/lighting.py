"""Flat-field correction: taking the soft shading out of a photographed drawing."""

import numpy as np
from PIL import Image
from scipy import fft, ndimage

from cornracer.track.line import Array

_COARSE_SIDE, _WINDOW = 240, 11  # pixels
_EVEN = 0.08  # light that varies by a smaller share is left alone
_EDGE = 0.02  # a slope this far from those around it is paint
_DARK = 8.0  # added to each level, or noise in black would pass for great changes


def logarithm(levels: np.ndarray) -> Array:
    """Return the logarithms of levels from 0 to 255.

    Light multiplies colours, so it adds to these, and a small difference is a ratio.
    """
    return np.log(levels + _DARK)


def levels_of(logarithms: Array) -> Array:
    """Return the levels, from 0 to 255, that have these logarithms. It undoes `logarithm`."""
    return np.exp(logarithms) - _DARK


def evenly_lit(picture: Image.Image) -> Image.Image:
    """Return an RGBA picture as it would be if its brightest light fell everywhere."""
    coarse = picture.convert("F").reduce(max(round(max(picture.size) / _COARSE_SIDE), 1))
    if min(coarse.size) < _WINDOW:
        return picture
    light = _light(logarithm(np.asarray(coarse)))
    dimmest, brightest = np.percentile(light, (1, 99))
    if brightest - dimmest < _EVEN:
        return picture
    gain = Image.fromarray(np.exp(brightest - light).astype(np.float32))
    pixels = np.array(picture, np.float32)
    pixels[..., :3] *= np.asarray(gain.resize(picture.size, Image.Resampling.BICUBIC))[..., None]
    return Image.fromarray(pixels.clip(0, 255).round().astype(np.uint8))


def _light(greys: Array) -> Array:
    """Return the light's logarithm from its slopes: Poisson's equation, by a cosine transform."""
    slopes = [_without_edges(np.diff(greys, axis=axis)) for axis in (0, 1)]
    laplacian = sum(
        np.diff(slope, axis=axis, prepend=0, append=0) for axis, slope in enumerate(slopes)
    )
    down, across = (2 * np.cos(np.pi * np.arange(size) / size) - 2 for size in greys.shape)
    eigenvalues = down[:, None] + across
    eigenvalues[0, 0] = np.inf
    return fft.idctn(fft.dctn(laplacian) / eigenvalues)


def _without_edges(slope: Array) -> Array:
    """Return the part of a slope that is due to light.

    Paint changes at edges and light everywhere, so the usual slope nearby is the light's. The
    median alone would miss a gentle slope, whose levels mostly equal their neighbours'.
    """
    median = ndimage.median_filter(slope, _WINDOW)
    is_light = ndimage.maximum_filter(abs(slope - median), 3) < _EDGE
    rest = ndimage.uniform_filter((slope - median) * is_light, _WINDOW)
    return median + rest / (ndimage.uniform_filter(is_light * 1.0, _WINDOW) + 0.02)
