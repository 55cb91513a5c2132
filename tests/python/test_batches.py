"""map_batch(), and what a detector needs around it."""

import numpy
import pytest
from conftest import CLIP, p010_planes, stacked, worst_difference
from cudatonemap import ToneMapper, map_batch, tonemap

PQ = {"format": "p010le", "colorimetry": "bt2100-pq"}
TENSOR = {"size": (64, 40), "layout": "chw", "dtype": "float16"}


def mappers_for(count, **arguments):
    return [ToneMapper(exposure=index / 4, **arguments) for index in range(count)]


@pytest.mark.parametrize("arrange", [list, numpy.stack, iter, lambda frames: numpy.stack(frames).astype(">u2")])
def test_a_batch_has_the_results_of_single_calls(backend, arrange):
    together, alone = (mappers_for(3, backend=backend, **TENSOR) for _ in range(2))
    for step in range(3):
        frames = [stacked(p010_planes(seed=step + index)) for index in range(3)]
        expected = [mapper(frame, time=step / 5, **PQ) for mapper, frame in zip(alone, frames, strict=True)]
        assert worst_difference(map_batch(together, arrange(frames), time=step / 5, **PQ), numpy.stack(expected)) == 0
    assert [mapper.stats for mapper in together] == [mapper.stats for mapper in alone]


def test_one_mapper_takes_the_frames_of_a_clip():
    av = pytest.importorskip("av")
    with av.open(str(CLIP)) as container:
        frames = list(container.decode(video=0))
    alone, out = ToneMapper(**TENSOR), numpy.empty((len(frames), 3, 40, 64), numpy.float16)
    assert map_batch(ToneMapper(**TENSOR), frames, out=out) is out
    assert worst_difference(out, numpy.stack([alone(frame) for frame in frames])) == 0


def test_mixed_frames_give_a_list_or_fill_one():
    frames = [p010_planes(), numpy.full((20, 30, 3), 99, numpy.uint8)[:, ::-1]]
    tags = {name: [value, None] for name, value in PQ.items()}
    results = map_batch(mappers_for(2), frames, time=numpy.array([0.5, 2]), **tags)
    assert worst_difference(results[0], tonemap(frames[0], **PQ)) == 0
    assert worst_difference(results[1], tonemap(frames[1], exposure=0.25)) == 0
    out = [numpy.zeros_like(result) for result in results]
    assert map_batch(mappers_for(2), frames, out=out, **tags) is out and (out[1] == results[1]).all()
    assert map_batch([], []) == []


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"frames": "text"}, TypeError),
        ({"frames": numpy.zeros((96, 96), numpy.uint8)}, TypeError),
        ({"frames": numpy.zeros((97, 96), numpy.uint16)}, ValueError),
        ({"format": "p011"}, ValueError),
        ({"format": 3}, TypeError),
        ({"out": numpy.zeros((3, 4, 4), numpy.float16)}, ValueError),
        ({"mappers": ToneMapper(crop=(500, 0, 8, 8), **TENSOR)}, ValueError),
    ],
)
def test_a_bad_frame_is_named_before_anything_is_written(change, error):
    out = numpy.zeros((3, 3, 40, 64), numpy.float16)
    call = {"mappers": mappers_for(3, **TENSOR), "frames": [stacked(p010_planes())] * 3, "format": ["p010le"] * 3}
    call["out"] = list(out)
    for name, value in change.items():
        call[name][2] = value
    with pytest.raises(error, match="Frame 2 of the batch"):
        map_batch(**call, colorimetry="bt2100-pq")
    assert not out.any()


def test_counts_that_differ_are_refused():
    frames = numpy.zeros((2, 8, 8, 3), numpy.uint8)
    for arguments in ({"mappers": mappers_for(3)}, {"time": [1]}, {"out": frames[:1]}, {"out": [frames[0]]}):
        with pytest.raises(ValueError, match=r"[13] \w+.* 2"):
            map_batch(**{"mappers": ToneMapper(), "frames": frames, **arguments})


@pytest.mark.parametrize("gives_out", [False, True])
def test_a_stack_on_the_gpu(torch, gives_out):
    together, alone = (mappers_for(5, **TENSOR) for _ in range(2))
    with torch.cuda.stream(torch.cuda.Stream()):
        for step in range(3):
            frames = numpy.stack([stacked(p010_planes(384, 240, step + index)) for index in range(5)])
            frames = torch.from_numpy(frames.view(numpy.int16)).cuda()
            out = torch.empty(5, 3, 40, 64, dtype=torch.float16, device="cuda") if gives_out else None
            batch = torch.from_dlpack(map_batch(together, frames, out=out, **PQ))
            expected = [torch.from_dlpack(mapper(frame, **PQ)) for mapper, frame in zip(alone, frames, strict=True)]
            assert torch.equal(batch, torch.stack(expected))


def test_a_box_is_found_on_the_source_between_filled_bars(backend):
    picture = numpy.zeros((721, 1280, 3), numpy.uint8)
    picture[200:400, 300:700] = 255
    mapper = ToneMapper(size=(640, 640), fill_color=[114 / 255] * 3, backend=backend)
    with pytest.raises(ValueError, match="first frame"):
        mapper.to_source([(0, 0)])
    square = mapper(picture)
    assert (square[:139] == 114).all() and (square[500:] == 114).all() and not square[139].any()
    rows, columns = numpy.nonzero(square[..., 1] > 127)
    box = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    assert worst_difference(mapper.to_source([box]), numpy.array([[300, 200, 700, 400]])) <= 1
    assert numpy.allclose(mapper.to_output(mapper.to_source([(1.5, 300)])), [(1.5, 300)])
    assert mapper.to_source(numpy.empty((0, 4))).shape == (0, 4)
    with pytest.raises(ValueError, match="pairs"):
        mapper.to_source([1, 2, 3])


@pytest.mark.parametrize("size", [(224, 224), (640, 360)])
def test_small_text_is_scaled_as_pillow_scales_it(backend, size):
    image, drawing = pytest.importorskip("PIL.Image"), pytest.importorskip("PIL.ImageDraw")
    page = image.new("RGB", (1280, 720), "white")
    drawing.Draw(page).multiline_text((0, 0), ("Small black text on white. " * 12 + "\n") * 60, fill="black")
    scaled = tonemap(page, size=size, add_borders=False, backend=backend)
    assert numpy.abs(scaled - numpy.asarray(page.resize(size, image.Resampling.BICUBIC), float)).mean() <= 0.6
