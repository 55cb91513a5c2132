"""cudatonemap calibrate."""

import argparse
import itertools
from pathlib import Path
from typing import Any

import cv2
import numpy
from numpy.typing import NDArray

from ... import ToneMapper
from ..files import replacing
from ..request import Refusal, print_properties, say
from . import color_fit
from .chart import Chart, detect, drawn
from .colorimetry import light_of_srgb
from .mosaic import Floats, Mosaic

_MOST_MISFIT = 0.3
_CLIPPED_SHARE = 0.98  # of white
_MOST_CLIPPED_SAMPLES = 0.1
_LEAST_SIGNAL_SHARE = 0.02  # of white, for the brightest patch and for a wall
_MOST_BLACK_SHARE = 0.25  # of white
_POOR_ERROR = 6
_CELL_BLOCKS = 8  # the side of the cells whose means stand for a frame's even areas


def run(arguments: argparse.Namespace) -> int:
    frame, dark, wall = (
        path and Mosaic.read(path, arguments.format, arguments.size)
        for path in (arguments.input, arguments.dark, arguments.wall)
    )
    mapper = ToneMapper(backend="cpu")
    picture = mapper(frame.counts, frame.format)
    white = round((mapper.stats or {})["white_level"])
    colors = frame.colors()
    chart = _chart_in(picture, colors, arguments)
    drawing = arguments.draw or Path(f"{arguments.input.stem}-patches.png")
    with replacing(drawing, arguments.input, arguments.overwrite or not arguments.draw) as unfinished:
        unfinished.write_bytes(drawn(chart, picture))
    say(f"The patches are drawn in {drawing}")
    _check_exposure(chart, colors, white)

    # Glare makes the chart suggest too high a black, which would crush whatever is darker.
    black_range = (0.0, float(_cells(colors).min())) if dark is None else (_black_of(dark, white),) * 2
    counts = chart.patches(colors, shrink=2)
    fitted = color_fit.fit_colors(counts, numpy.ones_like(counts), black_range)
    found: dict[str, Any] = {}
    if wall is not None:
        vignetting = _vignetting_of(wall, fitted.black, white, arguments.size)
        radii = color_fit.squared_radii(chart.squares().mean(1), arguments.size)
        fitted = color_fit.fit_colors(counts, 1 + numpy.outer(radii, vignetting - 1), (fitted.black,) * 2)
        found["vignetting"] = vignetting.round(3).tolist()
    found = {
        "black_level": round(fitted.black, 1),
        "white_level": white,
        "white_balance": "manual",
        "channel_gains": (fitted.gains / fitted.gains.min()).round(3).tolist(),
        "color_matrix": fitted.matrix.round(3).ravel().tolist(),
    } | found
    before, after = (_mean_error(frame, chart, settings) for settings in ({}, found))
    say(f"Mean CIEDE2000 of the patches: {before:.1f} before, {after:.1f} after")
    if after > _POOR_ERROR:
        say("warning: the fit is poor; look for glare, a shadow or mixed light on the chart, and check --format")
    print_properties(found, arguments.json)
    return 0


def _chart_in(picture: NDArray[numpy.uint8], colors: Floats, arguments: argparse.Namespace) -> Chart:
    def misfit(chart: Chart) -> float:
        return color_fit.misfit(chart.patches(colors, shrink=2))

    if arguments.corners is None:
        for chart in detect(picture):
            if misfit(chart) < _MOST_MISFIT:
                return chart
        raise Refusal(f"{arguments.input}: no 24-patch chart was found; check --format, or give its --corners")
    corners = numpy.reshape(arguments.corners, (4, 2))
    if (corners < 0).any() or (corners > arguments.size).any():
        raise Refusal("--corners lie outside the frame")
    chart = min(Chart(corners).variants(), key=misfit)
    if misfit(chart) >= _MOST_MISFIT:
        _check_exposure(Chart(corners), colors, float(colors.max()) if colors.std() > 0 else numpy.inf)
        raise Refusal(f"{arguments.input}: there is no 24-patch chart between these --corners")
    return chart


def _check_exposure(chart: Chart, colors: Floats, white: float) -> None:
    samples = chart.samples(colors, shrink=2)
    clipped = numpy.flatnonzero((samples >= _CLIPPED_SHARE * white).mean(1).max(1) > _MOST_CLIPPED_SAMPLES)
    if clipped.size > 0:
        raise Refusal(f"the chart is clipped, in patch {', '.join(map(str, clipped + 1))}; lower the exposure")
    if numpy.ptp(samples.mean(1)) < _LEAST_SIGNAL_SHARE * white < numpy.inf:
        raise Refusal("the chart is too dark; raise the exposure")


def _cells(colors: Floats) -> Floats:
    size = [max(side // _CELL_BLOCKS, 1) for side in colors.shape[1::-1]]
    return numpy.asarray(cv2.resize(colors, size, interpolation=cv2.INTER_AREA), float)


def _black_of(dark: Mosaic, white: float) -> float:
    black = float(numpy.median(_cells(dark.colors())))
    lowest, highest = numpy.percentile(_cells(dark.colors()), [5, 95])
    if black > _MOST_BLACK_SHARE * white or highest - lowest > _LEAST_SIGNAL_SHARE * white:
        raise Refusal("the frame of --dark is not dark; cover the lens")
    return black


def _vignetting_of(wall: Mosaic, black: float, white: float, size: tuple[int, int]) -> Floats:
    cells = _cells(wall.colors())
    if numpy.percentile(cells, 99) >= _CLIPPED_SHARE * white:
        raise Refusal("the frame of --wall is clipped; lower the exposure")
    if numpy.median(cells, (0, 1)).min() - black < _LEAST_SIGNAL_SHARE * white:
        raise Refusal("the frame of --wall is too dark; raise the exposure")
    rows, columns = cells.shape[:2]
    shares = (numpy.array(list(itertools.product(range(rows), range(columns))))[:, ::-1] + 0.5) / (columns, rows)
    return color_fit.fit_vignetting(cells.reshape(-1, 3) - black, color_fit.squared_radii(shares * size - 0.5, size))


def _mean_error(frame: Mosaic, chart: Chart, settings: dict[str, Any]) -> float:
    """Measures the engine's own picture, without a tone curve."""
    picture = ToneMapper(dtype="float32", backend="cpu", method="none", **settings)(frame.counts, frame.format)
    return float(color_fit.errors(color_fit.exposed(light_of_srgb(chart.patches(picture)))).mean())
