"""The properties of a mapper: their types, for editors, and their descriptions, for programs."""

import json
import os
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypedDict

from numpy.typing import ArrayLike

from . import _native

Method = Literal[
    "auto", "adaptive", "equalize", "bt2390", "bt2446a", "hable", "reinhard", "mobius", "linear", "none", "natural"
]
CameraLog = Literal[
    "none",
    "apple-log",
    "apple-log2",
    "slog2",
    "slog3",
    "slog3-cine",
    "logc3",
    "logc4",
    "vlog",
    "clog2",
    "clog3",
    "dlog",
    "nlog",
    "flog",
    "flog2",
    "log3g10",
]


class Properties(TypedDict, total=False):
    """The keyword arguments of ToneMapper and of its set(). properties() says what each means."""

    backend: Literal["auto", "cuda", "cpu"]
    cuda_device_id: int
    n_threads: int
    input_colorimetry: str | None
    hdr_only: bool
    lut_file: str | os.PathLike[str] | None
    method: Method
    bins: int
    reference_white: float
    source_peak: float
    target_peak: float
    adaptation_time: float
    freeze: bool
    strength: float
    max_gain: float
    local_contrast: float
    metering_region: Sequence[int] | None
    range_min: int
    range_max: int
    palette: Literal["gray", "black-hot", "iron", "turbo"]
    dehaze: float
    sensor: Literal["auto", "thermal", "light"]
    black_level: float
    white_level: float
    decompand: ArrayLike | None
    white_balance: Literal["auto", "manual", "probe"]
    channel_gains: ArrayLike | None
    color_matrix: ArrayLike | None
    blur: float
    sharpen: float
    sharpen_radius: float
    sharpen_threshold: float
    border: Literal["replicate", "wrap", "mirror", "constant", "none"]
    border_value: float
    exposure: float
    saturation: float
    temperature: float
    tint: float
    dither: bool
    view: Literal["picture", "split", "false-color", "gradient"]
    show_scope: bool
    probe_points: ArrayLike | None
    probe_size: int
    post_messages: bool
    crop: Sequence[int] | None
    video_direction: Literal["identity", "90r", "180", "90l", "horiz", "vert", "ul-lr", "ur-ll", "auto"]
    add_borders: bool
    denoise: float
    defective_pixels: bool
    destripe: bool
    vignetting: ArrayLike | None
    fill_color: ArrayLike | None
    camera_log: CameraLog
    lens_model: Literal["none", "radial", "fisheye"]
    lens_matrix: ArrayLike | None
    lens_distortion: ArrayLike | None
    lens_size: Sequence[int] | None
    lens_zoom: float
    lens_view: ArrayLike | None


class Property(NamedTuple):
    """`limits` are the ends of a number's range, and `choices` the values of a string that has a fixed set of them."""

    type: type
    default: Any
    limits: tuple[float, float] | None
    choices: tuple[str, ...]
    description: str


_TYPES: dict[str, type] = {"double": float, "int": int, "bool": bool, "enum": str, "list": list, "string": str}


def value_from(text: str, kind: type) -> Any:
    """The Python value of a property's text. An unset string is None."""
    if kind is str:
        return text or None
    return kind(json.loads(text.replace("<", "[").replace(">", "]")))


def properties() -> dict[str, Property]:
    """Every property, by the name of its keyword argument."""
    described = {}
    for name, type_name, default, low, high, choices, description in _native.properties():
        kind = _TYPES[type_name]
        limits = (kind(low), kind(high)) if kind in (int, float) else None
        described[name.replace("-", "_")] = Property(
            kind, value_from(default, kind), limits, tuple(choices), description
        )
    return described
