"""Finds a ColorChecker in a picture, and reads its 24 patches."""

import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any

import cv2
import numpy
from numpy.typing import NDArray

from .mosaic import Floats

_COLUMNS, _ROWS = 6, 4
_GRID = numpy.array([(column, row) for row in range(_ROWS) for column in range(_COLUMNS)], float)
_CORNER_PATCHES = [0, 5, 23, 18]
# These are in units of the distance between two patches.
_SAMPLED_SIDE = 0.4
_PATCH_SIDE = 0.75
_TO_CHART_CORNER = 0.55
_NUDGES = (0.12, 0.06, 0.03)
_POINTS_PER_SIDE = 12
# OpenCV's detector misses small charts, so it is tried on the picture at each of these lengths.
_SEARCHED_SIDES_PIXELS = (1280, 2560, 3840)


@dataclasses.dataclass(frozen=True)
class Chart:
    corners: Floats  # the centres of patches 1, 6, 24 and 19, in pixels

    def places(self, on_grid: Floats) -> Floats:
        perspective = cv2.getPerspectiveTransform(_GRID[_CORNER_PATCHES].astype("f4"), self.corners.astype("f4"))
        return numpy.reshape(cv2.perspectiveTransform(on_grid.reshape(1, -1, 2), perspective), on_grid.shape).astype(
            float
        )

    def squares(self) -> Floats:
        """The four corners of what is sampled of each patch."""
        return self.places(_GRID[:, None] + numpy.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * _SAMPLED_SIDE / 2)

    def samples(self, picture: NDArray[Any], shrink: int = 1, side: float = _SAMPLED_SIDE) -> Floats:
        """The pixels of each patch, in a picture that is `shrink` times smaller than the frame."""
        steps = numpy.linspace(-side / 2, side / 2, _POINTS_PER_SIDE)
        places = self.places(_GRID[:, None] + numpy.array(list(itertools.product(steps, steps))))
        x, y = numpy.moveaxis(numpy.nan_to_num((places + 0.5) / shrink).astype(int), -1, 0)
        return numpy.asarray(picture[y.clip(0, picture.shape[0] - 1), x.clip(0, picture.shape[1] - 1)], float)

    def patches(self, picture: NDArray[Any], shrink: int = 1) -> Floats:
        """The mean of each patch without its extremes, which may be defects, dust or glare."""
        ordered = numpy.sort(self.samples(picture, shrink), 1)
        left_out = ordered.shape[1] // 8
        return numpy.asarray(ordered[:, left_out:-left_out].mean(1))

    def variants(self) -> Iterator["Chart"]:
        """What a user may have meant: the corners in any order around the chart, and those of the whole chart."""
        outer = _GRID[_CORNER_PATCHES] + numpy.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * _TO_CHART_CORNER
        for corners, start in itertools.product((self.corners, self.corners[::-1]), range(4)):
            turned = numpy.roll(corners, start, 0)
            yield Chart(turned)
            inwards = cv2.getPerspectiveTransform(outer.astype("f4"), turned.astype("f4"))
            yield Chart(numpy.asarray(cv2.perspectiveTransform(_GRID[None, _CORNER_PATCHES], inwards)[0], float))

    def centred(self, picture: NDArray[numpy.uint8]) -> "Chart":
        """Nudges the corners until the patches are most even, as the detector is often a third of a patch off."""

        def unevenness(chart: Chart) -> float:
            return float(chart.samples(picture, side=_PATCH_SIDE).std(1).mean())

        pitch_pixels = numpy.linalg.norm(self.corners[1] - self.corners[0]) / (_COLUMNS - 1)
        moves = numpy.concatenate([numpy.zeros((1, 8)), numpy.eye(8), -numpy.eye(8)]).reshape(-1, 4, 2) * pitch_pixels
        best = self
        for nudge in numpy.repeat(_NUDGES, 8):
            best = min((Chart(best.corners + nudge * move) for move in moves), key=unevenness)
        return best


def detect(picture: NDArray[numpy.uint8]) -> Iterator[Chart]:
    for side_pixels in _SEARCHED_SIDES_PIXELS:
        zoom = side_pixels / max(picture.shape[:2])
        filtering = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        detector = cv2.mcc.CCheckerDetector.create()
        if detector.process(cv2.resize(picture[..., ::-1], None, fx=zoom, fy=zoom, interpolation=filtering), 1):
            centres = numpy.reshape(detector.getBestColorChecker().getColorCharts(), (-1, 4, 2)).mean(1)
            yield Chart((centres[_CORNER_PATCHES] + 0.5) / zoom - 0.5).centred(picture)


def drawn(chart: Chart, picture: NDArray[numpy.uint8]) -> bytes:
    """A PNG of the picture, with the sampled squares and the number of the first."""
    canvas = numpy.ascontiguousarray(picture[..., ::-1])
    squares = list(numpy.rint(chart.squares()).astype(numpy.int32))
    for color, thickness in (((0, 0, 0), 3), ((255, 255, 255), 1)):
        cv2.polylines(canvas, squares, True, color, thickness)
        cv2.putText(canvas, "1", (squares[0][0] - 6).tolist(), cv2.FONT_HERSHEY_SIMPLEX, 0.5, color, thickness)
    return bytes(cv2.imencode(".png", canvas)[1])
