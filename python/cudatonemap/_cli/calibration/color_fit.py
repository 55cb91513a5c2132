"""Fits a camera's black level, gains, matrix and vignetting."""

import dataclasses

import numpy
from scipy import optimize

from .colorimetry import chart_light, ciede2000, cielab
from .mosaic import Floats

CHART_LIGHT = chart_light()
_CHART_LAB = cielab(CHART_LIGHT)
_GREYS = slice(18, 22)  # the two darkest greys depend too much on black


def errors(light: Floats) -> Floats:
    """The CIEDE2000 of each patch of linear sRGB."""
    return ciede2000(cielab(light), _CHART_LAB)


def exposed(light: Floats) -> Floats:
    """Scales a chart so that it is as bright as it should be."""
    return numpy.asarray(light * CHART_LIGHT.sum() / max(light.sum(), 1e-9))


def misfit(counts: Floats) -> float:
    """How far patches are from any linear mix of the chart's colours, from 0 to 1."""
    basis = numpy.column_stack([CHART_LIGHT, numpy.ones(len(CHART_LIGHT))])
    left = counts - basis @ numpy.linalg.lstsq(basis, counts, rcond=None)[0]
    return float(left.std() / counts.std(0).mean()) if counts.std(0).mean() > 0 else 1


@dataclasses.dataclass(frozen=True)
class Colors:
    black: float
    gains: Floats
    matrix: Floats


def fit_colors(counts: Floats, brightening: Floats, black_range: tuple[float, float]) -> Colors:
    """Minimises the mean CIEDE2000. Each row of the matrix adds up to 1, so that greys and clipped white stay neutral.

    brightening: what the correction of vignetting multiplies each patch by.
    """
    lowest, highest = black_range

    def colors_of(unknowns: Floats) -> Colors:
        matrix = numpy.zeros((3, 3))
        matrix[~numpy.eye(3, dtype=bool)] = unknowns[4:]
        black = lowest + (highest - lowest) * unknowns[0]
        return Colors(black, numpy.exp2(unknowns[1:4]), matrix + numpy.diag(1 - matrix.sum(1)))

    def mean_error(unknowns: Floats) -> float:
        colors = colors_of(unknowns)
        light = ((counts - colors.black) * brightening * colors.gains) @ colors.matrix.T
        return float(errors(exposed(light).clip(0)).mean())

    greys = ((counts - highest) * brightening)[_GREYS].sum(0)
    start = numpy.concatenate([[1], numpy.log2(greys[1] / greys), numpy.full(6, -0.2)])
    bounds = [(0, 1), (None, None), (0, 0), *[(None, None)] * 7]
    return colors_of(optimize.minimize(mean_error, start, bounds=bounds).x)


def squared_radii(places: Floats, size: tuple[int, int]) -> Floats:
    """From 0 at the frame's centre to 1 at its corners, as the property `vignetting` has them."""
    half = numpy.array(size) / 2
    return numpy.asarray(((places + 0.5 - half) ** 2).sum(-1) / (half**2).sum())


def fit_vignetting(light: Floats, radii: Floats) -> Floats:
    """The corners' gains that make an even wall most even. `light` has a row of three channels for each radius."""
    # light * (1 + rise * radius) = centre is linear in the rise and the centre.
    bases = [numpy.column_stack([-channel * radii, numpy.ones_like(radii)]) for channel in light.T]
    rises = [
        numpy.linalg.lstsq(basis, channel, rcond=None)[0][0] for basis, channel in zip(bases, light.T, strict=True)
    ]
    return numpy.array([1 + rise for rise in rises])
