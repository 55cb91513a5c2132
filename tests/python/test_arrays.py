"""Arrays of every shape, type and stride give the same picture, or an error that names what is wrong."""

import tracemalloc

import numpy
import pytest
from conftest import linear_light, p010_planes, stacked, worst_difference
from cudatonemap import ToneMapper, tonemap

PQ = {"format": "p010le", "colorimetry": "bt2100-pq"}
MEAN, STD = numpy.array([0.485, 0.456, 0.406]), numpy.array([0.229, 0.224, 0.225])


def padded(array):
    wide = numpy.full((array.shape[0], array.shape[1] + 5, *array.shape[2:]), 77, array.dtype)
    wide[:, 3:-2] = array
    return wide[:, 3:-2]


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


FORMS = {
    "padded": padded,
    "bottom-up": lambda array: array[::-1].copy()[::-1],
    "mirrored": lambda array: array[:, ::-1].copy()[:, ::-1],
    "column-major": numpy.asfortranarray,
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "read-only": read_only,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_memory_order_does_not_matter(form, backend):
    planes, light = p010_planes(), linear_light()
    assert (
        worst_difference(
            tonemap([form(plane) for plane in planes], backend=backend, **PQ), tonemap(planes, backend=backend, **PQ)
        )
        == 0
    )
    assert worst_difference(tonemap(form(light), backend=backend), tonemap(light, backend=backend)) <= 1


def test_every_way_to_hand_over_420():
    luma, chroma = p010_planes()
    expected = tonemap([luma, chroma], **PQ)
    assert expected.shape == (64, 96, 3) and expected.dtype == numpy.uint8 and expected.std() > 20
    planar = [luma >> 6, chroma[..., 0] >> 6, chroma[..., 1] >> 6]
    for frame, name in [
        (stacked([luma, chroma]), "P010_10LE"),
        (stacked([luma, chroma])[..., None], "p010"),
        (stacked([luma, chroma]).view(numpy.int16), "p010le"),
        ((luma, chroma.reshape(32, 96)), "p010le"),
        ([luma, chroma[..., 0], chroma[..., 1]], "p010le"),
        (planar, "yuv420p10le"),
        (stacked(planar), "I420_10LE"),
    ]:
        assert worst_difference(tonemap(frame, format=name, colorimetry="bt2100-pq"), expected) <= 1, name


def test_rgb_needs_no_format():
    light = linear_light()
    expected = tonemap(light)
    with_alpha = numpy.dstack([light, numpy.ones_like(light[..., 0])])
    for same in [light.astype(float), light.astype(numpy.float16), light.transpose(2, 0, 1).copy(), with_alpha]:
        assert worst_difference(tonemap(same), expected) <= 1
    assert worst_difference(tonemap(light[..., ::-1], format="BGR_F32LE"), expected) <= 1
    assert worst_difference(tonemap(light[..., 1]), tonemap(numpy.dstack([light[..., 1]] * 3))) <= 1


def test_sdr_codes_pass_unchanged():
    codes = numpy.random.default_rng(1).integers(0, 256, (20, 30, 3), numpy.uint8)
    assert worst_difference(tonemap(codes, hdr_only=True), codes) == 0
    assert worst_difference(tonemap(codes, format="bgr24", method="none"), codes[..., ::-1]) == 0


def test_deep_grey_is_a_sensors_counts_in_either_byte_order():
    counts = 8000 + (p010_planes()[0] >> 8)
    mapper = ToneMapper(palette="iron")
    picture = mapper(counts)
    assert mapper.stats["unit"] == "counts" and numpy.ptp(picture) > 200
    assert worst_difference(tonemap(counts.astype(">u2"), format="gray16be", palette="iron"), picture) == 0


@pytest.mark.parametrize("size", [None, (24, 16), (40, 40), (130, 90)])
@pytest.mark.parametrize("direction", ["identity", "90r"])
def test_every_layout_and_dtype_holds_the_same_picture(size, direction, backend):
    shared = {"size": size, "video_direction": direction, "dither": False, "backend": backend, **PQ}
    codes = tonemap(p010_planes(), **shared)
    assert worst_difference(tonemap(p010_planes(), layout="chw", **shared), codes.transpose(2, 0, 1)) <= 1
    for dtype in (numpy.float16, "float32"):
        plain = tonemap(p010_planes(), dtype=dtype, **shared)
        assert plain.dtype == dtype and worst_difference(plain.astype(float) * 255, codes) <= 1.5
        tensor = tonemap(p010_planes(), dtype=dtype, layout="chw", mean=MEAN, std=STD, **shared)
        assert worst_difference((tensor.transpose(1, 2, 0) * STD + MEAN) * 255, codes) <= 1.5


def test_half_floats_are_the_nearest_to_the_floats():
    shared = {"mean": MEAN, "std": STD / 20, "backend": "cpu"}
    halves = tonemap(linear_light(), dtype="float16", **shared)
    assert numpy.array_equal(halves, tonemap(linear_light(), dtype="float32", **shared).astype(numpy.float16))


def test_a_side_of_none_keeps_the_shape():
    assert tonemap(linear_light(), size=(24, None)).shape == (16, 24, 3)
    assert tonemap(linear_light(), size=(None, 24), video_direction="90l").shape == (24, 16, 3)
    assert tonemap(linear_light(), crop=(3, 4, 10, 20)).shape == (20, 10, 3)


def test_out_may_be_any_part_of_a_batch():
    expected = tonemap(linear_light(), layout="chw", dtype="float32")
    channels_first = numpy.zeros((2, 3, 40, 50), numpy.float32)
    channels_last = numpy.zeros((2, 40, 50, 3), numpy.float32).transpose(0, 3, 1, 2)
    for batch in (channels_first, channels_last):
        out = batch[1, :, 4:36, 1:49]
        assert tonemap(linear_light(), layout="chw", dtype="float32", out=out) is out
        assert worst_difference(out, expected) < 1e-6
        out[:] = 0
        assert not batch.any()


LUMA, CHROMA = p010_planes()
OUT = numpy.zeros((64, 96, 3), numpy.uint8)
SHARED = numpy.zeros((65, 96, 3), numpy.uint8)
WRONG_CALLS = [
    ([LUMA, CHROMA], {"format": "p011"}, ValueError, "p011"),
    ([LUMA, CHROMA], {"format": None}, ValueError, "format"),
    ([LUMA, CHROMA], {"format": 5}, TypeError, "format"),
    ([LUMA, CHROMA], {"format": "yuv420p10le"}, ValueError, "3 plane"),
    ([LUMA, CHROMA], {"format": "nv12"}, TypeError, "uint16.*uint8"),
    ([LUMA, CHROMA], {"colorimetry": "hdr"}, ValueError, "hdr. is not a colorimetry"),
    ([LUMA, CHROMA], {"colorimetry": "h273:9:17:9"}, ValueError, "transfer"),
    ([LUMA, CHROMA], {"chroma_site": "middle"}, ValueError, "middle"),
    ([LUMA, CHROMA], {"time": "soon"}, TypeError, "time"),
    ([LUMA, CHROMA], {"stream": 12345}, TypeError, "stream"),
    ([LUMA, CHROMA], {"dolby_rpu": 7}, TypeError, "dolby_rpu"),
    ([LUMA, CHROMA[1:]], {}, ValueError, "shape.*plane 1 needs 32 rows"),
    ([LUMA] * 5, {}, ValueError, "planes"),
    ([], {}, ValueError, "planes"),
    (LUMA[:61], {}, ValueError, "shape"),
    (LUMA[:0], {}, ValueError, "shape"),
    (LUMA[0], {}, ValueError, "shape"),
    (OUT[None], {"format": None}, ValueError, "shape"),
    (OUT[..., :2], {"format": None}, ValueError, "shape"),
    (OUT, {"format": "rgba"}, ValueError, "channels"),
    (OUT.astype(numpy.int64), {"format": None}, TypeError, "int64"),
    (OUT.astype(object), {"format": None}, TypeError, "dtype"),
    (numpy.zeros((1, 16385), numpy.uint8), {"format": None}, ValueError, "16384"),
    (None, {}, TypeError, "NoneType"),
    ("clip.mp4", {}, TypeError, "str"),
    ([LUMA, CHROMA], {"out": OUT[1:]}, ValueError, "out has the shape"),
    ([LUMA, CHROMA], {"out": OUT.astype(numpy.float32)}, TypeError, "out has the dtype"),
    ([LUMA, CHROMA], {"out": read_only(OUT)}, TypeError, "read-only"),
    ([LUMA, CHROMA], {"out": OUT[:, ::-1]}, ValueError, "strides"),
    ([LUMA, CHROMA], {"out": [1]}, TypeError, "out"),
    (SHARED[1:], {"format": None, "out": SHARED[:-1]}, ValueError, "overlaps"),
]


@pytest.mark.parametrize(("frame", "arguments", "error", "words"), WRONG_CALLS)
def test_a_wrong_call_names_its_cause_and_leaves_the_mapper_usable(frame, arguments, error, words):
    mapper = ToneMapper()
    with pytest.raises(error, match=words):
        mapper(frame, **{**PQ, **arguments})
    assert worst_difference(mapper([LUMA, CHROMA], **PQ), tonemap([LUMA, CHROMA], **PQ)) == 0


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_random_views_give_their_copys_picture_or_an_error():
    random = numpy.random.default_rng(5)
    formats = [None, None, "nv12", "yuv420p", "yuv422p", "p010le", "yuyv422", "gbrp", "bgra", "rggb", "Y410", "A420"]
    pictures = 0
    for _ in range(3000):
        shape = random.choice([1, 2, 3, 4, 6, 12], random.integers(2, 4))
        whole = random.integers(0, 200, 2 * shape).astype(random.choice(["u1", "u1", "u2", "u4", "f2"]))
        steps = random.choice([1, 1, 1, -1, 2], len(shape))
        view = whole[tuple(slice(None, None, step) for step in steps)][tuple(slice(side) for side in shape)]
        arguments = {"format": formats[random.integers(len(formats))], "n_threads": 1}
        try:
            expected = tonemap(view.copy(), **arguments)
        except (TypeError, ValueError):
            continue
        assert worst_difference(tonemap(view, **arguments), expected) <= 1, (shape, steps, arguments)
        pictures += 1
    assert pictures > 300


@pytest.mark.parametrize("mode", ["P", "CMYK", "YCbCr", "RGBA", "HSV"])
def test_a_pillow_image_has_its_colours_in_any_mode(mode):
    image = pytest.importorskip("PIL.Image").new("RGB", (8, 8), (204, 102, 51)).convert(mode)
    assert worst_difference(tonemap(image), numpy.full((8, 8, 3), (204, 102, 51))) <= 2


def test_a_huge_view_is_refused_before_it_is_copied():
    tracemalloc.start()
    with pytest.raises(ValueError, match="40000x40000"):
        tonemap(numpy.broadcast_to(numpy.uint8(1), (40000, 40000, 3)))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 1e6


@pytest.mark.parametrize("hdr_only", [False, True])
def test_srgb_floats_keep_their_codes(hdr_only):
    floats = numpy.array([[[0.2] * 3, [0.8] * 3]], numpy.float32)
    assert tonemap(floats, colorimetry="sRGB", hdr_only=hdr_only, dither=False)[0, :, 0].tolist() == [51, 204]


@pytest.mark.parametrize(("width", "named"), [(1278, "bt601"), (1280, "bt709")])
def test_untagged_video_is_bt709_from_a_width_of_1280(width, named):
    planes = [numpy.full((536, width), 120, numpy.uint8), numpy.full((268, width // 2, 2), (90, 70), numpy.uint8)]
    assert worst_difference(tonemap(planes, format="nv12"), tonemap(planes, format="nv12", colorimetry=named)) == 0


def test_a_matrix_that_follows_the_primaries():
    derived, stated = (tonemap(p010_planes(), format="p010le", colorimetry=f"h273:9:16:{matrix}") for matrix in (12, 9))
    assert worst_difference(derived, stated) <= 1


@pytest.mark.parametrize("name", ["p210le", "p212le", "p216le", "yuv444p10msble", "yuv444p12msble"])
def test_the_formats_of_newer_decoders(name, backend):
    luma, chroma = p010_planes()
    chroma = chroma.repeat(2, 0).repeat(2 if name.startswith("yuv") else 1, 1)
    planes = [luma, chroma[..., 0].copy(), chroma[..., 1].copy()]
    shared = {"colorimetry": "bt2100-pq", "backend": backend}
    is_444 = name.startswith("yuv")
    expected = tonemap([plane >> 6 for plane in planes], format="yuv444p10le" if is_444 else "yuv422p10le", **shared)
    assert worst_difference(tonemap(planes if is_444 else [luma, chroma], format=name, **shared), expected) <= 1
