"""Frames on the GPU, with the real producers and consumers."""

import gc

import numpy
import pytest
from command import command
from conftest import CLIP, ROOT, p010_planes, stacked, worst_difference
from cudatonemap import ToneMapper, tonemap

PQ = {"format": "p010le", "colorimetry": "bt2100-pq"}
BUSY_CYCLES = 400_000_000  # about a fifth of a second


class OnlyDlpack:
    """Hides all but the DLPack methods of a tensor."""

    def __init__(self, tensor):
        self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__


def on_gpu(torch, array):
    return torch.from_numpy(array.view(numpy.int16)).cuda()


def from_host(frame, **arguments):
    return tonemap(frame, backend="cuda", **PQ, **arguments)


@pytest.mark.parametrize("size", [None, (96, 54), (100, 100), (500, 300)])
@pytest.mark.parametrize("layout", ["hwc", "chw"])
@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32"])
def test_device_frames_give_the_cpus_picture(torch, size, layout, dtype):
    planes = p010_planes(384, 216)
    shared = {"size": size, "layout": layout, "dtype": dtype, **PQ}
    result = tonemap([on_gpu(torch, plane) for plane in planes], **shared)
    tensor = torch.from_dlpack(result)
    assert tensor.is_cuda and (result.shape, result.dtype) == (tuple(tensor.shape), dtype)
    codes_per_unit = 1 if dtype == "uint8" else 255
    assert worst_difference(tensor.cpu().numpy(), tonemap(planes, **shared)) * codes_per_unit <= 1


@pytest.mark.parametrize("wrap", [lambda tensor: tensor, OnlyDlpack], ids=["torch", "dlpack"])
@pytest.mark.parametrize("gives_out", [False, True])
def test_a_busy_stream_is_followed_and_the_host_does_not_wait(torch, wrap, gives_out):
    frames = [stacked(p010_planes(384, 216, seed)) for seed in range(40)]
    originals = [on_gpu(torch, frame) for frame in frames]
    mapper = ToneMapper(method="none")
    stream = torch.cuda.Stream()

    def map_all():
        results = []
        for original in originals:
            # The copy is freed at once, and its memory is then filled with something else.
            out = torch.empty(216, 384, 3, dtype=torch.uint8, device="cuda") if gives_out else None
            results.append(torch.from_dlpack(mapper(wrap(original.clone()), out=out, **PQ)).clone())
            torch.zeros_like(original)
        return results

    with torch.cuda.stream(stream):
        map_all()  # the first calls allocate, and load kernels
        torch.cuda.synchronize()
        torch.cuda._sleep(BUSY_CYCLES)
        results = map_all()
        assert not stream.query()
    stream.synchronize()
    for frame, result in zip(frames[::8], results[::8], strict=True):
        assert worst_difference(result.cpu().numpy(), from_host(frame, method="none")) == 0


def test_the_consumers_stream_waits_for_the_result(torch):
    frame = stacked(p010_planes())
    mapper, source = ToneMapper(method="none"), on_gpu(torch, frame)
    working, consuming = torch.cuda.Stream(), torch.cuda.Stream()
    mapper(torch.zeros_like(source), **PQ)
    with torch.cuda.stream(working):
        torch.cuda._sleep(BUSY_CYCLES)
    result = mapper(source, stream=working, **PQ)
    with torch.cuda.stream(consuming):
        assert worst_difference(torch.from_dlpack(result).cpu().numpy(), from_host(frame, method="none")) == 0


def test_results_outlive_their_mapper_and_give_their_memory_back(torch):
    frame = stacked(p010_planes(1920, 1080))
    source = on_gpu(torch, frame)
    kept = torch.from_dlpack(tonemap(source, **PQ))
    gc.collect()
    mapper, free_bytes = ToneMapper(), []
    for _ in range(2):
        for _ in range(1000):
            mapper(torch.zeros_like(source), **PQ)
        torch.cuda.synchronize()
        free_bytes.append(torch.cuda.mem_get_info()[0])
    assert free_bytes[0] - free_bytes[1] < 200e6
    assert worst_difference(kept.cpu().numpy(), from_host(frame)) == 0


def test_host_frames_go_into_a_batch_on_the_gpu(torch):
    batch = torch.zeros(2, 3, 64, 96, dtype=torch.float16, device="cuda").to(memory_format=torch.channels_last)
    shared = {"layout": "chw", "dtype": torch.float16, "mean": torch.full((3, 1, 1), 0.5), "std": 0.25}
    tonemap(p010_planes(), out=batch[1], **shared, **PQ)
    assert worst_difference(batch[1].cpu().numpy(), from_host(p010_planes(), **shared)) < 0.004 and not batch[0].any()


def test_wrong_devices_and_strides_are_named(torch):
    luma, chroma = (on_gpu(torch, plane) for plane in p010_planes())
    mapper = ToneMapper()
    for frame, words in [([luma, chroma.cpu()], "same device"), ([luma.T.contiguous().T, chroma], "strides")]:
        with pytest.raises(ValueError, match=words):
            mapper(frame, **PQ)
    for setting in ({"backend": "cpu"}, {"cuda_device_id": 7}):
        with pytest.raises(ValueError, match="device 0"):
            tonemap([luma, chroma], **setting, **PQ)
    result = torch.from_dlpack(mapper([luma, chroma[..., 0], chroma[..., 1]], **PQ))
    assert worst_difference(result.cpu().numpy(), from_host(p010_planes())) == 0
    with pytest.raises(RuntimeError, match="post_messages"):
        _ = mapper.stats
    mapper.set(post_messages=True)
    mapper([luma, chroma], **PQ)
    assert mapper.stats["max"] > 100


def test_a_call_during_a_graphs_capture_is_refused_by_name(torch):
    mapper, source = ToneMapper(), on_gpu(torch, stacked(p010_planes()))
    out = torch.from_dlpack(mapper(source, **PQ))
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        out += 1
        for given in (out, None):
            with pytest.raises(ValueError, match="CUDA graph"):
                mapper(source, out=given, **PQ)
    assert torch.equal(torch.from_dlpack(mapper(source, **PQ)), out)


def test_cupy(torch):
    cupy = pytest.importorskip("cupy")
    frame = stacked(p010_planes())
    with cupy.cuda.Stream(non_blocking=True):
        out = tonemap(cupy.asarray(frame), out=cupy.zeros((64, 96, 3), cupy.uint8), **PQ)
        for result in (out, cupy.from_dlpack(tonemap(cupy.asarray(frame), **PQ))):
            assert worst_difference(result.get(), from_host(frame)) == 0


def mapped_in_software(**arguments):
    mapper = ToneMapper(backend="cuda", **arguments)
    av = pytest.importorskip("av")
    with av.open(str(CLIP)) as container:
        return numpy.stack([mapper(frame, chroma_site="center") for frame in container.decode(video=0)])


def test_pyav_frames_stay_on_the_gpu(torch):
    mapper = ToneMapper()
    torch.zeros(1, device="cuda")
    options = {"primary_ctx": "0", "current_ctx": "1"}
    av = pytest.importorskip("av")
    nvdec = av.codec.hwaccel.HWAccel("cuda", allow_software_fallback=False, is_hw_owned=True, options=options)
    with av.open(str(CLIP), hwaccel=nvdec) as container, torch.cuda.stream(torch.cuda.Stream()):
        frames = [torch.from_dlpack(mapper(frame, chroma_site="center")) for frame in container.decode(video=0)]
        assert frames[0].is_cuda and worst_difference(torch.stack(frames).cpu().numpy(), mapped_in_software()) <= 1


def test_the_command_decodes_on_the_gpu(torch, tmp_path):
    pytest.importorskip("av")
    assert "decoder: NVDEC, engine: CUDA" in command("convert", CLIP, tmp_path / "out.mp4").stderr


def test_the_nvdec_example_copies_nothing_to_the_host_on_a_busy_stream(torch, monkeypatch):
    pytest.importorskip("PyNvVideoCodec")
    monkeypatch.syspath_prepend(ROOT / "examples/python")
    from nvdec_to_batch import batches

    busy_batches = []
    profiler = torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA], acc_events=True)
    with profiler, torch.cuda.stream(torch.cuda.Stream()):
        for batch in batches([str(CLIP)] * 3, "bt2100-pq"):
            busy_batches.append(batch)
            torch.cuda._sleep(BUSY_CYCLES // 8)
        torch.cuda.synchronize()
    work = [event.name for event in profiler.events()]
    assert any("tonemap" in name for name in work) and not any("DtoH" in name for name in work)
    expected = mapped_in_software(size=(640, 360), layout="chw", dtype="float16")
    for clip in torch.stack(busy_batches, 1):
        assert worst_difference(clip.cpu().numpy(), expected) * 255 <= 1
