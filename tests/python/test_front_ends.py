"""The element, the C library and the package, on the same frames and settings."""

import ctypes
import os
import sys
from pathlib import Path

import cudatonemap
import numpy
import pytest
from conftest import run, worst_difference

LIBRARY = Path(os.environ["TONEMAP_BUILD_DIR"]) / "lib/libcudatonemap.so"
FRAMES = 3


class CFrame(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_size_t),
        *[(name, ctypes.c_char_p) for name in ("format", "colorimetry", "chroma_site")],
        *[(name, ctypes.c_int) for name in ("width", "height")],
        ("planes", ctypes.c_void_p * 4),
        ("strides", ctypes.c_ssize_t * 4),
        ("memory", ctypes.c_int),
        *[(name, ctypes.c_double) for name in ("pixel_aspect", "time_seconds")],
        *[(name, ctypes.c_int) for name in ("orientation", "interlaced")],
        ("dolby_rpu", ctypes.c_void_p),
        ("dolby_rpu_bytes", ctypes.c_size_t),
    ]

    @classmethod
    def of(cls, planes, name, colorimetry, width, height):
        frame = cls(ctypes.sizeof(cls), name.encode(), colorimetry.encode(), None, width, height)
        for index, plane in enumerate(planes):
            frame.planes[index], frame.strides[index] = plane.ctypes.data, plane.strides[0]
        return frame


def planes_of(name, width, height, index):
    """A scene that dims from frame to frame. Rows are multiples of 8 bytes, which GStreamer does not pad."""
    y, x = numpy.mgrid[:height, :width] / width
    luma = (0.4 + 0.3 * numpy.sin(7 * x) * numpy.cos(9 * y)) * (1 - 0.1 * index)
    chroma = 0.5 + 0.08 * numpy.stack([numpy.sin(9 * y + x), numpy.cos(6 * x)], -1)
    rgb = numpy.dstack([luma * chroma[..., 0] * 2, luma, luma * chroma[..., 1] * 2])
    half = chroma[::2, ::2]
    planes, top, shift = {
        "NV12": ([luma, half], 255, 0),
        "I420": ([luma, half[..., 0], half[..., 1]], 255, 0),
        "P010_10LE": ([luma, half], 1023, 6),
        "I422_10LE": ([luma, chroma[:, ::2, 0], chroma[:, ::2, 1]], 1023, 0),
        "RGB": ([rgb], 255, 0),
        "GRAY8": ([luma], 255, 0),
        "GRAY16_LE": ([0.8 + 0.1 * luma], 9000, 0),
        "rggb12le": ([luma * (1 + (numpy.indices(luma.shape).sum(0) % 2)) / 2], 4095, 0),
    }[name]
    return [
        numpy.ascontiguousarray(plane * top, numpy.uint8 if top == 255 else numpy.uint16) << shift for plane in planes
    ]


def through_element(clip, name, colorimetry, size, presets, properties, shape, folder):
    (folder / "in").write_bytes(b"".join(plane.tobytes() for planes in clip for plane in planes))
    kind = "video/x-bayer" if name.startswith("rggb") else "video/x-raw"
    caps = f"{kind},format={name},width={size[0]},height={size[1]},framerate=30/1"
    caps += f",colorimetry=(string){colorimetry}" if colorimetry else ""
    source = f"filesrc location=in blocksize={sum(plane.nbytes for plane in clip[0])}"
    settings = [f"@preset={each}" for each in presets] + [f"{key}={value}" for key, value in properties.items()]
    output = f"video/x-raw,format=RGBx,width={shape[2]},height={shape[1]},pixel-aspect-ratio=1/1"
    pipeline = f"{source} ! {caps} ! cudatonemap {' '.join(settings)} ! {output} ! filesink location=out"
    run("gst-launch-1.0", *pipeline.split(), cwd=folder)
    return numpy.fromfile(folder / "out", numpy.uint8).reshape(*shape[:3], 4)[..., :3]


def through_library(clip, name, colorimetry, size, presets, properties, shape):
    library = ctypes.CDLL(LIBRARY)
    library.cudatonemap_new.restype = ctypes.c_void_p
    mapper = ctypes.c_void_p(library.cudatonemap_new())
    statuses = [library.cudatonemap_load_preset(mapper, preset.encode()) for preset in presets]
    statuses += [library.cudatonemap_set(mapper, key.encode(), value.encode()) for key, value in properties.items()]
    pictures = numpy.zeros(shape, numpy.uint8)
    for planes, picture in zip(clip, pictures, strict=True):
        source, target = CFrame.of(planes, name, colorimetry, *size), CFrame.of([picture], "RGB", "", *shape[2:0:-1])
        statuses.append(library.cudatonemap_process(mapper, ctypes.byref(source), ctypes.byref(target), None))
    library.cudatonemap_free(mapper)
    assert not any(statuses)
    return pictures


SMALL, WIDE = (96, 64), (1280, 16)
INPUTS = [
    ("P010_10LE", "bt2100-pq", SMALL),
    ("I422_10LE", "bt2100-hlg", SMALL),
    ("P010_10LE", "bt2020-10", SMALL),
    ("I420", "bt601", SMALL),
    ("I420", "1:4:7:1", SMALL),
    ("NV12", "", SMALL),
    ("NV12", "", WIDE),
    ("RGB", "sRGB", SMALL),
    ("GRAY8", "", SMALL),
    ("GRAY16_LE", "", SMALL),
    ("GRAY16_LE", "sRGB", SMALL),
    ("rggb12le", "", SMALL),
]
SETTINGS = [
    ([], {}),
    ([], {"hdr-only": "yes", "exposure": "1"}),
    ([], {"max-gain": "0x8", "video-direction": "90l", "crop": "<8,2,64,12>"}),
    (["thermal", "night"], {}),
    (["webcam"], {"exposure": "-0.5"}),
]


@pytest.mark.filterwarnings("ignore:.*is ignored:RuntimeWarning")
@pytest.mark.parametrize(("name", "colorimetry", "size"), INPUTS)
def test_every_front_end_gives_the_same_picture(name, colorimetry, size, backend, tmp_path):
    clip = [planes_of(name, *size, index) for index in range(FRAMES)]
    for number, (presets, chosen) in enumerate(SETTINGS):
        properties = {**chosen, "backend": backend}
        mapper = cudatonemap.ToneMapper(size=(40, 40) if number % 2 else None)
        for preset in presets:
            mapper.set(preset)
        mapper.set(**properties)
        pictures = numpy.stack([mapper(planes, name, colorimetry) for planes in clip])
        assert pictures.any()
        case = (clip, name, colorimetry, size, presets, properties, pictures.shape)
        assert worst_difference(through_library(*case), pictures) == 0, (presets, chosen)
        # The element writes another pixel format, for which a GPU may take another kernel.
        assert worst_difference(through_element(*case, tmp_path), pictures) <= (backend == "cuda"), (presets, chosen)


LOADERS = {
    "cpp": "import ctypes; ctypes.CDLL('libstdc++.so.6', ctypes.RTLD_GLOBAL)",
    "gst": "import gi; gi.require_version('Gst', '1.0'); from gi.repository import Gst; Gst.init(None)",
    "package": "import cudatonemap",
}
FAILURES = f"""
element = Gst.parse_launch('videotestsrc num-buffers=1 ! cudatonemap lut-file=/no/such.cube ! fakesink')
assert element.set_state(Gst.State.PLAYING) == Gst.StateChangeReturn.FAILURE
element = Gst.parse_launch('videotestsrc num-buffers=1 ! cudatonemap backend=cpu crop=<0,0,999,999> ! fakesink')
element.set_state(Gst.State.PLAYING)
print(element.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, Gst.MessageType.ERROR).parse_error()[0].message)
element.set_state(Gst.State.NULL)
library = ctypes.CDLL({str(LIBRARY)!r})
library.cudatonemap_new.restype = ctypes.c_void_p
assert library.cudatonemap_set(ctypes.c_void_p(library.cudatonemap_new()), b'exposure', b'99') == 1
try:
    cudatonemap.ToneMapper(exposure=99)
except ValueError as error:
    print(error)
"""


# GStreamer loads libunwind, whose functions have the names of those that C++ exceptions use.
@pytest.mark.parametrize("order", ["cpp gst package", "gst cpp package", "package gst cpp", "cpp package gst"])
def test_errors_are_reported_in_any_order_of_loading(order):
    pytest.importorskip("gi")
    output = run(sys.executable, "-c", "\n".join(LOADERS[name] for name in order.split()) + FAILURES).decode()
    assert "reaches outside" in output and "exposure" in output
