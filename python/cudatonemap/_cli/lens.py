"""cudatonemap lens: reads the calibration files of OpenCV and of ROS."""

import argparse
import re
from typing import Any

import cv2
import numpy
import yaml

from .. import ToneMapper
from .request import Refusal, print_properties, say

# The names that OpenCV's samples, its tutorials and ROS use, in lower case and without anything but letters.
_MATRIX_NAMES = ("cameramatrix", "k", "mtx", "intrinsicmatrix", "intrinsics", "m")
_DISTORTION_NAMES = ("distortioncoefficients", "distcoeffs", "distortioncoeffs", "distortion", "d", "dist")
_SIZE_NAMES = ("resolution", "cameraresolution", "imagesize", "dim")
_SIDE_NAMES = (("imagewidth", "imageheight"), ("width", "height"))
_ROS_MODELS = {"plumb_bob": "radial", "rational_polynomial": "radial", "equidistant": "fisheye", "fisheye": "fisheye"}
_MOST_BYTES = 16 << 20
_MOST_SKEW_SHARE = 1e-4  # of the focal length


def run(arguments: argparse.Namespace) -> int:
    with arguments.input.open("rb") as file:
        text = file.read(_MOST_BYTES).decode("utf-8-sig", "replace").replace("\r\n", "\n").lstrip()
    try:
        fields = {re.sub("[^a-z]", "", str(name).lower()): value for name, value in _fields_of(text).items()}
        found = _properties_of(fields, arguments.model)
        # The engine has the rules for these values, and checks some of them only with a frame.
        mapper = ToneMapper(backend="cpu", **found)
        mapper.set(lens_size=None)
        mapper(numpy.zeros((2, 2), numpy.uint8))
    except (cv2.error, SystemError, yaml.YAMLError, AttributeError, KeyError, TypeError):
        raise Refusal(f"{arguments.input} is not a calibration file of OpenCV or ROS") from None
    except (Refusal, ValueError) as cause:
        raise Refusal(f"{arguments.input}: {cause}") from None
    print_properties(found, arguments.json)
    return 0


def _fields_of(text: str) -> dict[str, Any]:
    if text.startswith(("%YAML:", "<?xml")) or "opencv-matrix" in text:
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        return {name: _value_of(storage.getNode(name)) for name in storage.root().keys()}
    if re.search(r"^\[image\]", text, re.MULTILINE):
        # ROS's older format has each name on a line, and its numbers below.
        entries = re.findall(r"^([a-z ]+)\n((?:[-+.\deE \t]*\d[ \t]*(?:\n|$))+)", text, re.MULTILINE)
        return {name: numbers.split() for name, numbers in reversed(entries)}
    # A message that ROS has echoed ends on a line that starts another document.
    fields: dict[str, Any] = next(yaml.safe_load_all(text), {})
    return fields


def _value_of(node: Any) -> Any:
    if node.isMap():
        return {name: _value_of(node.getNode(name)) for name in node.keys()}
    if node.isSeq():
        return [_value_of(node.at(index)) for index in range(node.size())]
    return node.string() if node.isString() else node.real()


def _numbers(fields: dict[str, Any], names: tuple[str, ...]) -> list[float] | None:
    value = next((fields[name] for name in names if name in fields), None)
    if value is None:
        return None
    return [float(number) for number in numpy.ravel(value["data"] if isinstance(value, dict) else value)]


def _properties_of(fields: dict[str, Any], model: str | None) -> dict[str, Any]:
    matrix, distortion = _numbers(fields, _MATRIX_NAMES), _numbers(fields, _DISTORTION_NAMES)
    if matrix is None or len(matrix) != 9:
        raise Refusal("it has no 3 by 3 camera_matrix")
    if distortion is None:
        raise Refusal("it has no distortion_coefficients")
    if abs(matrix[1]) > _MOST_SKEW_SHARE * abs(matrix[0]):
        raise Refusal("its camera matrix has a skew, which is not supported; calibrate with CALIB_FIX_SKEW")
    found: dict[str, Any] = {
        "lens_model": model or _model_of(fields, len(distortion)),
        "lens_matrix": [matrix[index] for index in (0, 4, 2, 5)],
        "lens_distortion": distortion,
    }
    # ROS's calibrator pads a fisheye's four coefficients with a zero.
    if found["lens_model"] == "fisheye" and not any(distortion[4:]):
        del distortion[4:]
    sides = [(_numbers(fields, (width,)) or []) + (_numbers(fields, (height,)) or []) for width, height in _SIDE_NAMES]
    size = next(filter(None, [_numbers(fields, _SIZE_NAMES), *sides]), None)
    return found | ({"lens_size": [int(side) for side in size]} if size else {})


def _model_of(fields: dict[str, Any], coefficients: int) -> str:
    if "distortionmodel" in fields:
        if fields["distortionmodel"] not in _ROS_MODELS:
            raise Refusal(f"its distortion_model, {fields['distortionmodel']}, is not supported")
        return _ROS_MODELS[fields["distortionmodel"]]
    if "fisheyemodel" in fields:
        return "fisheye" if fields["fisheyemodel"] else "radial"
    if coefficients == 4:
        say("The file names no model. OpenCV gives four coefficients for a fisheye; otherwise give --model radial")
    return "fisheye" if coefficients == 4 else "radial"
