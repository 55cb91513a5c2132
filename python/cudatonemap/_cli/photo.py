"""Reads, converts and writes photos."""

import dataclasses
import io
import shutil
import struct
import warnings
import zlib
from pathlib import Path
from typing import Any

import av
import numpy
import pillow_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from .. import _host_arrays
from .request import COLORIMETRIES, Refusal, Request, say
from .source import HLG, PQ, UNSPECIFIED, open_container

_FORMATS = {
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".png": "PNG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".webp": "WEBP",
    ".avif": "AVIF",
    ".heic": "HEIF",
    ".heif": "HEIF",
}
SUFFIXES = (*_FORMATS, ".hif", ".bmp", ".exr")
_EXR_MAGIC = b"v/1\x01"
_MAGICS = (b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*", b"BM", _EXR_MAGIC)
_BRANDS = (b"ftypavif", b"ftypheic", b"ftypheix", b"ftypmif1")
_QUALITY = 92
_BT709, _LINEAR, _SRGB = 1, 8, 13  # code points of H.273
# By the x and y of red and of green.
_EXR_PRIMARIES = {(0.64, 0.33, 0.3, 0.6): _BT709, (0.708, 0.292, 0.17, 0.797): 9, (0.68, 0.32, 0.265, 0.69): 12}
# The property video-direction for each value of EXIF's orientation, from 1.
_DIRECTIONS = ("identity", "horiz", "180", "vert", "ul-lr", "90r", "ur-ll", "90l")
# Tags of a TIFF's first directory that describe how its samples are stored.
_STORAGE_TAGS = (*range(254, 269), 273, *range(277, 282), 284, *range(317, 342), 347, *range(529, 533), 34675)
_PNG_HEADER_BYTES = 33


@dataclasses.dataclass
class Photo:
    format: str
    pixels: Any  # an array of grey, RGB or RGBA, or a PyAV frame
    primaries: int = _BT709
    transfer: int = _SRGB
    direction: str = "auto"
    exif: Image.Exif = dataclasses.field(default_factory=Image.Exif)
    icc_profile: bytes | None = None

    def is_hdr(self) -> bool:
        return self.transfer in (PQ, HLG, _LINEAR)

    def mapped(self, request: Request, format_name: str, colorimetry: str) -> Any:
        mapper = request.mapper(request.size, video_direction=self.direction)
        if isinstance(self.pixels, av.VideoFrame):
            return mapper.to_frame(self.pixels, format_name, colorimetry)
        # Naming it in the property says that deep grey is a picture, and not a sensor's counts.
        if not request.settings.get("input_colorimetry"):
            mapper.set(input_colorimetry=f"h273:{self.primaries}:{self.transfer}:0:1")
        return mapper.to_frame(self.pixels, format_name, colorimetry)

    def has_alpha(self) -> bool:
        return bool(getattr(self.pixels, "shape", ())[2:] == (4,))


def is_photo(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(12)
    return start.startswith(_MAGICS) or start[4:] in _BRANDS or start[8:] == b"WEBP"


def read(path: Path) -> Photo:
    pillow_heif.register_heif_opener()
    data = path.read_bytes()
    try:
        if data.startswith(_EXR_MAGIC):
            return Photo("EXR", _straight(_samples(_first_frame(data))), _exr_primaries(data), _LINEAR)
        try:
            image = Image.open(io.BytesIO(data))
        except UnidentifiedImageError:  # Pillow has no mode for RGB in floats
            samples = _samples(_first_frame(data))
            return Photo("TIFF", samples, transfer=_LINEAR if samples.dtype.kind == "f" else _SRGB)
        return _read_image(image, data)
    except (av.FFmpegError, OSError, SyntaxError, EOFError, StopIteration, Image.DecompressionBombError) as cause:
        raise Refusal(
            f"it is damaged, or a kind of photo that is not supported: {getattr(cause, 'strerror', None) or cause}"
        ) from None


def _read_image(image: Any, data: bytes) -> Photo:
    if getattr(image, "n_frames", 1) > 1 and image.format != "MPO":
        warnings.warn(f"only the first of its {image.n_frames} pictures is converted", stacklevel=1)
    image.load()
    photo = Photo(image.format, None, exif=image.getexif(), icc_profile=image.info.get("icc_profile"))
    orientation = photo.exif.get(ExifTags.Base.Orientation, 1)
    photo.direction = _DIRECTIONS[orientation - 1] if orientation in range(2, 9) else "auto"
    # Pillow has only 8 bits of colour, and does not show the code points of PNG and AVIF.
    frame = (
        _first_frame(data)
        if image.format == "AVIF" or (image.format == "PNG" and b"cICP" in data[: data.find(b"IDAT")])
        else None
    )
    stated = image.info.get("nclx_profile", {})
    primaries = frame.color_primaries if frame else stated.get("color_primaries", UNSPECIFIED)
    transfer = frame.color_trc if frame else stated.get("transfer_characteristics", UNSPECIFIED)
    if transfer in (PQ, HLG) or (primaries not in (0, UNSPECIFIED) and not photo.icc_profile):
        photo.primaries, photo.transfer, photo.icc_profile = (
            primaries,
            transfer if transfer in (PQ, HLG) else _SRGB,
            None,
        )
    if image.mode == "F":
        photo.transfer = _LINEAR
    if photo.is_hdr() and image.format == "HEIF":
        photo.pixels = numpy.asarray(pillow_heif.open_heif(data, convert_hdr_to_8bit=False))
    elif photo.is_hdr() and frame and image.format == "PNG":
        photo.pixels = _samples(frame)
    elif photo.is_hdr() and frame and (frame.width, frame.height) == image.size and not image.has_transparency_data:
        photo.pixels = frame
    else:
        photo.pixels = _host_arrays.pillow_array(
            image.convert("RGBA") if image.has_transparency_data else _in_rgb(image, photo)
        )
    return photo


def _in_rgb(image: Any, photo: Photo) -> Any:
    """A profile of inks or of grey cannot stay with RGB, so it is applied."""
    if not photo.icc_profile or image.mode not in ("CMYK", "L"):
        return image
    profile, photo.icc_profile = io.BytesIO(photo.icc_profile), None
    return ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"), outputMode="RGB")


def _first_frame(data: bytes) -> Any:
    with open_container(io.BytesIO(data)) as container:
        return next(container.decode(video=0))


def _samples(frame: Any) -> Any:
    """Grey, RGB or RGBA, in floats if the frame has them, and otherwise in 16 bits."""
    name = frame.format.name
    if "f16" not in name and "f32" not in name:
        return frame.to_ndarray(
            format="rgba64le" if any(part.is_alpha for part in frame.format.components) else "rgb48le"
        )
    kind = numpy.dtype((">" if name.endswith("be") else "<") + ("f2" if "f16" in name else "f4"))
    per_plane = len(frame.format.components) // len(frame.planes)
    planes = [
        numpy.frombuffer(plane, kind)
        .reshape(frame.height, -1)[:, : frame.width * per_plane]
        .reshape(frame.height, frame.width, -1)
        for plane in frame.planes
    ]
    samples = numpy.concatenate(planes, axis=2, dtype=numpy.float32)
    order = [2, 0, 1, 3] if name.startswith("gbr") else [0, 0, 0, 1] if samples.shape[2] == 2 else [0, 1, 2, 3]
    return samples[..., order[: 4 if samples.shape[2] == 2 else samples.shape[2]]]


def _straight(samples: Any) -> Any:
    """EXR's colours are premultiplied by their alpha."""
    if samples.shape[2] != 4 or (samples[..., 3] >= 1).all():
        return samples[..., :3]
    alpha = samples[..., 3:]
    numpy.divide(samples[..., :3], alpha, out=samples[..., :3], where=alpha > 0)
    return samples


def _exr_primaries(data: bytes) -> int:
    marker = b"chromaticities\0chromaticities\0"
    place = data.find(marker, 0, 1 << 16)
    if place < 0:
        return _BT709
    red_and_green = tuple(round(part, 3) for part in struct.unpack_from("<4f", data, place + len(marker) + 4))
    if red_and_green not in _EXR_PRIMARIES:
        raise Refusal("its primaries are not those of BT.709, BT.2020 or P3; those of ACES are not supported")
    return _EXR_PRIMARIES[red_and_green]


def is_copied(photo: Photo, request: Request, format_name: str) -> bool:
    is_plain = not photo.is_hdr() and photo.primaries == _BT709 and photo.direction == "auto"
    return request.keeps_picture() and is_plain and format_name == photo.format.replace("MPO", "JPEG")


def plan_text(photo: Photo, request: Request, format_name: str) -> str:
    if is_copied(photo, request, format_name):
        return "copy the photo without encoding"
    return f"{'tone map HDR' if photo.is_hdr() else 'convert SDR'} to {request.to.upper()}, as {format_name}"


def convert(path: Path, target: Path, suffix: str, request: Request) -> None:
    if suffix not in _FORMATS or (request.to != "sdr" and suffix != ".png"):
        raise Refusal(
            f"it is a photo, so the output must end in {', '.join(_FORMATS) if request.to == 'sdr' else '.png'}"
        )
    quality = _QUALITY if request.quality is None else request.quality
    if not 1 <= quality <= 100:
        raise Refusal("--quality for a photo must be 1 to 100")
    photo, format_name = read(path), _FORMATS[suffix]
    say(f"  {plan_text(photo, request, format_name)}")
    if is_copied(photo, request, format_name):
        shutil.copyfile(path, target)
        return
    for tag in (*_STORAGE_TAGS, ExifTags.Base.Orientation):
        photo.exif.pop(tag, None)
    if request.to != "sdr":
        _write_hdr_png(photo, target, request)
        return
    image = Image.fromarray(photo.mapped(request, "rgba" if photo.has_alpha() else "rgb24", "sRGB").to_ndarray())
    if photo.has_alpha() and format_name == "JPEG":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    options: dict[str, Any] = {} if format_name == "TIFF" else {"quality": quality}
    options |= {"exif": photo.exif.tobytes()} if photo.exif else {}
    image.save(target, format_name, icc_profile=photo.icc_profile, **options)


def _write_hdr_png(photo: Photo, target: Path, request: Request) -> None:
    if photo.icc_profile:
        warnings.warn("its colour profile is left out, and its colours are taken for sRGB", stacklevel=1)
    frame = photo.mapped(request, "rgba64le" if photo.has_alpha() else "rgb48le", COLORIMETRIES[request.to])
    encoder: Any = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = frame.width, frame.height, frame.format.name.replace("le", "be")
    data = b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode(None)]))
    chunk = b"eXIf" + photo.exif.tobytes().removeprefix(b"Exif\0\0")
    exif = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) if photo.exif else b""
    target.write_bytes(data[:_PNG_HEADER_BYTES] + exif + data[_PNG_HEADER_BYTES:])
