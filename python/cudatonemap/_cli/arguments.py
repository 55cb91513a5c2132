"""The command line."""

import argparse
import os
import re
from collections.abc import Sequence
from pathlib import Path

from .._native import VERSION


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("cudatonemap", description="Makes any video or photo look right on any screen.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    convert = commands.add_parser("convert", help="convert a video, a photo or a folder")
    convert.set_defaults(module="convert")
    convert.add_argument("input", type=Path, metavar="IN")
    convert.add_argument("output", type=Path, metavar="OUT", help="a file, whose suffix names its format, or a folder")
    _add_picture_options(convert)
    convert.add_argument("--codec", help="h264, hevc, av1 or vp9, or an encoder such as libx264")
    convert.add_argument("--quality", type=int, help="for video the CRF, where lower is better; for photos 1 to 100")
    convert.add_argument("-y", "--overwrite", "--force", action="store_true", help="replace files that exist")

    inspect = commands.add_parser("inspect", help="tell what a file is, what convert would do, and how bright it is")
    inspect.set_defaults(module="inspection", codec=None, quality=None)
    inspect.add_argument("input", type=Path, metavar="IN")
    _add_picture_options(inspect)
    inspect.add_argument("--json", action="store_true", help="print JSON")
    inspect.add_argument("--plot", type=Path, metavar="FILE.png", help="draw the light levels over time")
    inspect.add_argument("-y", "--overwrite", "--force", action="store_true", help="replace the plot if it exists")

    calibrate = commands.add_parser("calibrate", help="print a camera's properties, from a raw frame of a ColorChecker")
    calibrate.set_defaults(module="calibration.calibrate")
    calibrate.add_argument("input", type=Path, metavar="FRAME")
    calibrate.add_argument("--format", type=_bayer_format, required=True, help="such as grbg or rggb12le")
    calibrate.add_argument("--size", type=_whole_size, required=True, metavar="WxH")
    calibrate.add_argument("--corners", type=_corners, metavar="X,Y,...", help="the centres of the four corner patches")
    calibrate.add_argument("--dark", type=Path, metavar="FRAME", help="taken with the lens covered, for black-level")
    calibrate.add_argument("--wall", type=Path, metavar="FRAME", help="of an evenly lit wall, for vignetting")
    calibrate.add_argument("--draw", type=Path, metavar="FILE.png", help="by default, NAME-patches.png in this folder")
    calibrate.add_argument("--json", action="store_true", help="print the arguments of ToneMapper")
    calibrate.add_argument("-y", "--overwrite", "--force", action="store_true", help="replace the file of --draw")

    lens = commands.add_parser("lens", help="print a lens's properties, from a calibration file of OpenCV or ROS")
    lens.set_defaults(module="lens")
    lens.add_argument("input", type=Path, metavar="FILE")
    lens.add_argument("--model", choices=("radial", "fisheye"), help="for a file that does not name it")
    lens.add_argument("--json", action="store_true", help="print the arguments of ToneMapper")
    return parser.parse_args([os.path.join(".", word) if _is_dashed_file(word) else word for word in words])


def _add_picture_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--to", choices=("sdr", "hdr10", "hlg"), default="sdr", help="the output's dynamic range")
    parser.add_argument("--size", type=_size, metavar="WxH", help="1280x720; in 1280x or x720 the shape is kept")
    parser.add_argument("--preset", metavar="NAME", help="a stock preset, such as low-light")
    parser.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any property, such as exposure=0.5",
    )


def _is_dashed_file(word: str) -> bool:
    is_option = word == "--" or re.fullmatch(r"-[hy]|--[a-z-]+(=.*)?", word, re.DOTALL)
    return word.startswith("-") and not is_option and (os.path.exists(word) or Path(word).suffix[1:2].isalpha())


def _size(text: str) -> tuple[int | None, int | None]:
    match = re.fullmatch(r"(?:([1-9]\d*)|-[12])?x(?:([1-9]\d*)|-[12])?", text)
    if not match or not any(match.groups()):
        raise argparse.ArgumentTypeError(f"{text!r} is not like 1280x720, 1280x or x720")
    width, height = (int(side) if side else None for side in match.groups())
    return width, height


def _whole_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9]\d*)x([1-9]\d*)", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not like 1280x720")
    return int(match[1]), int(match[2])


def _bayer_format(text: str) -> str:
    if not re.fullmatch(r"(rggb|bggr|grbg|gbrg)(1[0246][lb]e)?", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a Bayer format, such as grbg or rggb12le")
    return text


def _corners(text: str) -> list[float]:
    words = re.split(r"[,;\s]+", text.strip())
    if len(words) != 8 or not all(re.fullmatch(r"\d+(\.\d*)?", word) for word in words):
        raise argparse.ArgumentTypeError(f"{text!r} is not the x and y of four points")
    return [float(word) for word in words]


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.replace("-", "_"), value
