"""The colours of a ColorChecker, and the CIE's measure of how far a picture is from them.

The library colour-science has all this, but none of its releases for NumPy 2 installs on Python 3.15.
"""

import numpy

from .mosaic import Floats

# The matrix of sRGB, from IEC 61966-2-1.
_XYZ_OF_SRGB = numpy.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_D65 = _XYZ_OF_SRGB.sum(1)
_D50 = numpy.array([0.9642, 1, 0.8249])
_BRADFORD_CONES_OF_XYZ = numpy.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
# X-Rite's CIELAB values under D50, row by row, for charts made after November 2014.
_CHART_LAB_D50 = numpy.array([
    [37.54, 14.37, 14.92], [64.66, 19.27, 17.50], [49.32, -3.82, -22.54],
    [43.46, -12.74, 22.72], [54.94, 9.61, -24.79], [70.48, -32.26, -0.37],
    [62.73, 35.83, 56.50], [39.43, 10.75, -45.17], [50.57, 48.64, 16.67],
    [30.10, 22.54, -20.87], [71.77, -24.13, 58.19], [71.51, 18.24, 67.37],
    [28.37, 15.42, -49.80], [54.38, -39.72, 32.27], [42.43, 51.05, 28.62],
    [81.80, 2.67, 80.41], [50.63, 51.28, -14.12], [49.57, -29.71, -28.32],
    [95.19, -1.03, 2.93], [81.29, -0.57, 0.44], [66.89, -0.75, -0.06],
    [50.76, -0.13, 0.14], [35.63, -0.46, -0.48], [20.64, 0.07, -0.46],
])  # fmt: skip
# CIELAB is this matrix times the cube roots of X, Y and Z as shares of white's, less the offset.
_LAB_OF_ROOTS = numpy.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]])
_LAB_OFFSET = numpy.array([16, 0, 0])


def chart_light() -> Floats:
    """The 24 patches in linear sRGB. None is dark enough for the linear segment of CIELAB."""
    xyz = _D50 * ((_CHART_LAB_D50 + _LAB_OFFSET) @ numpy.linalg.inv(_LAB_OF_ROOTS).T) ** 3
    cones = _BRADFORD_CONES_OF_XYZ
    adapted = (xyz @ cones.T) * (cones @ _D65) / (cones @ _D50)
    return numpy.asarray(adapted @ numpy.linalg.inv(cones @ _XYZ_OF_SRGB).T)


def light_of_srgb(signals: Floats) -> Floats:
    return numpy.where(signals <= 0.04045, signals / 12.92, ((signals + 0.055) / 1.055) ** 2.4)


def cielab(light: Floats) -> Floats:
    """The L*, a* and b* of linear sRGB, under D65."""
    knee = 6 / 29
    ratios = light @ _XYZ_OF_SRGB.T / _D65
    roots = numpy.where(ratios > knee**3, numpy.cbrt(ratios), ratios / (3 * knee**2) + 4 / 29)
    return numpy.asarray(roots @ _LAB_OF_ROOTS.T - _LAB_OFFSET)


def ciede2000(first_lab: Floats, second_lab: Floats) -> Floats:
    """The colour difference of CIE 142-2001. It treats a* and b* as one complex number, whose angle is the hue."""

    def vividness(chroma: Floats) -> Floats:
        return numpy.sqrt(chroma**7 / (chroma**7 + 25.0**7))

    def cos(degrees: Floats) -> Floats:
        return numpy.cos(numpy.radians(degrees))

    lightness, a, b = numpy.moveaxis(numpy.stack([first_lab, second_lab]), -1, 0)
    colors = a * (1.5 - vividness(numpy.hypot(a, b).mean(0)) / 2) + 1j * b
    chromas = numpy.abs(colors)
    chroma = chromas.mean(0)
    turn_radians = numpy.angle(colors[1] * colors[0].conj())
    hue_degrees = numpy.degrees(numpy.angle(colors[0]) + turn_radians / 2) % 360
    hue_weight = 1 - 0.17 * cos(hue_degrees - 30) + 0.24 * cos(2 * hue_degrees)
    hue_weight += 0.32 * cos(3 * hue_degrees + 6) - 0.20 * cos(4 * hue_degrees - 63)
    from_middle = (lightness.mean(0) - 50) ** 2

    in_lightness = (lightness[1] - lightness[0]) / (1 + 0.015 * from_middle / numpy.sqrt(20 + from_middle))
    in_chroma = (chromas[1] - chromas[0]) / (1 + 0.045 * chroma)
    in_hue = 2 * numpy.sqrt(chromas.prod(0)) * numpy.sin(turn_radians / 2) / (1 + 0.015 * chroma * hue_weight)
    blue_radians = numpy.radians(60 * numpy.exp(-(((hue_degrees - 275) / 25) ** 2)))
    blue_term = -2 * vividness(chroma) * numpy.sin(blue_radians) * in_chroma * in_hue
    return numpy.asarray(numpy.sqrt(in_lightness**2 + in_chroma**2 + in_hue**2 + blue_term))
