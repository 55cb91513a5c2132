"""Settings, statistics, time, threads and processes."""

import multiprocessing
import pickle
import sys
import threading
import time
import typing

import cudatonemap
import numpy
import pytest
from conftest import has_gpu, linear_light, p010_planes, run, worst_difference
from cudatonemap import ToneMapper, tonemap

PQ = {"format": "p010le", "colorimetry": "bt2100-pq"}


def test_properties_take_python_values(tmp_path):
    table = tmp_path / "inverse é.cube"
    table.write_text("LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")
    light = linear_light()
    plain = tonemap(light, dither=False)
    assert worst_difference(tonemap(light, dither=numpy.False_, lut_file=table), 255 - plain) <= 1
    assert tonemap(light, exposure=numpy.float32(1)).mean() > plain.mean() + 10
    assert worst_difference(tonemap(light, dither=0, color_matrix=numpy.eye(3), vignetting=1, crop=None), plain) <= 1


def test_a_preset_comes_before_the_properties():
    counts = 8000 + (p010_planes()[0] >> 8)
    assert numpy.ptp(tonemap(counts, preset="thermal"), axis=2).max() > 100
    assert numpy.ptp(tonemap(counts, palette="gray", preset="thermal"), axis=2).max() <= 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"exposre": 1}, "exposre"),
        ({"exposure": 99}, "exposure.*range of -"),
        ({"exposure": float("nan")}, "exposure"),
        ({"exposure": {}}, "exposure"),
        ({"bins": 100.5}, "bins.*whole"),
        ({"method": "best"}, "method.*adaptive"),
        ({"preset": "noir"}, "noir.*webcam"),
        ({"crop": (0, 0, 0, 5)}, "crop"),
        ({"lut_file": "/no/such.cube"}, "such.cube"),
        ({"backend": "gpu"}, "backend"),
        ({"size": (0, 5)}, "size"),
        ({"size": (10**30, 5)}, "size"),
        ({"size": 224}, "size"),
        ({"layout": "nchw"}, "layout"),
        ({"dtype": "float64"}, "dtype"),
        ({"mean": 0.5}, "mean.*float16"),
        ({"dtype": "float16", "mean": (1, 2)}, "mean"),
        ({"dtype": "float16", "mean": (123, 116, 103)}, "mean"),
        ({"dtype": "float16", "std": 0}, "std"),
    ],
)
def test_a_wrong_setting_is_named(arguments, words):
    with pytest.raises((TypeError, ValueError), match=words):
        ToneMapper(**arguments)


def test_a_failed_change_changes_nothing():
    mapper = ToneMapper(crop=(0, 0, 500, 500))
    with pytest.raises(ValueError, match="crop.*outside"):
        mapper(linear_light())
    mapper.set(crop=None)
    with pytest.raises(ValueError, match="saturation"):
        mapper.set(exposure=2, saturation=-1)
    assert worst_difference(mapper(linear_light()), tonemap(linear_light())) == 0


def test_a_missing_gpu_is_a_device_error():
    mapper = ToneMapper(backend="cuda", cuda_device_id=99 if has_gpu() else -1)
    with pytest.raises(cudatonemap.DeviceError, match="CUDA"):
        mapper(linear_light())
    mapper.set(backend="auto")
    assert mapper(linear_light()).any()


def test_doubtful_input_gets_one_warning():
    mapper = ToneMapper(defective_pixels=True)
    with pytest.warns(RuntimeWarning) as caught:
        for _ in range(3):
            mapper(p010_planes(), format="p010le")
    assert [("defective" in str(each.message), "colorimetry" in str(each.message)) for each in caught] == [
        (True, False),
        (False, True),
    ]
    assert caught[0].filename == __file__


def test_statistics_are_those_of_the_latest_frame(backend):
    mapper = ToneMapper(backend=backend, probe_points=[(5, 5)])
    assert mapper.stats is None
    for index in range(20):
        mapper(numpy.full((32, 32, 3), (index + 1) / 10, numpy.float32), time=index)
    stats = mapper.stats
    assert stats == mapper.stats and stats["time"] == 19 and stats["unit"] == "nits"
    assert [stats["mean"], *stats["probe_luminance"]] == pytest.approx([406, 406], rel=0.01)
    assert len(stats["histogram"]) == len(stats["curve"]) == 1024


def test_adaptation_follows_time_until_a_reset():
    def dimmed_after(seconds, resets=False):
        mapper = ToneMapper(dtype="float32")
        mapper(linear_light(), time=10)
        if resets:
            mapper.reset()
        return [mapper(linear_light() * 0.8, time=10 + step * seconds) for step in (1, 2, 3)][-1].mean()

    settled = tonemap(linear_light() * 0.8, dtype="float32").mean()
    assert abs(dimmed_after(0.01) - settled) > 3 * abs(dimmed_after(20) - settled)
    assert dimmed_after(0.01, resets=True) == pytest.approx(settled, abs=1e-4)


def test_a_copy_has_the_same_settings():
    mapper = ToneMapper(size=(20, 10), layout="chw", dtype="float16", mean=0.5, exposure=-1, preset="fog")
    mapper.set(exposure=1, saturation=0.5)
    mapper.set(preset="webcam")
    assert worst_difference(pickle.loads(pickle.dumps(mapper))(linear_light()), mapper(linear_light())) == 0


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_used_mapper_works_in_a_forked_worker():
    mapper = ToneMapper(n_threads=4)
    expected = mapper(p010_planes(640, 360), **PQ)
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    worker = context.Process(target=lambda: results.put(mapper(p010_planes(640, 360), **PQ)))
    worker.start()
    assert worst_difference(results.get(timeout=20), expected) == 0
    worker.join()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_during_a_call_gives_a_mapper_that_works():
    mapper, planes, stop = ToneMapper(n_threads=2), p010_planes(1920, 1080), threading.Event()

    def keep_mapping():
        while not stop.is_set():
            mapper(planes, **PQ)

    thread = threading.Thread(target=keep_mapping)
    thread.start()
    context = multiprocessing.get_context("fork")
    workers = [context.Process(target=lambda: mapper(planes, **PQ), daemon=True) for _ in range(4)]
    for worker in workers:
        worker.start()
    stop.set()
    thread.join()
    for worker in workers:
        worker.join(20)
    assert [worker.exitcode for worker in workers] == [0] * 4


def test_python_may_exit_while_a_daemon_thread_maps():
    program = """
import cudatonemap, numpy, threading
mapper, frame, started = cudatonemap.ToneMapper(), numpy.ones((90, 160, 3), numpy.float32), threading.Event()
def work():
    while mapper(frame).any():
        started.set()
threading.Thread(target=work, daemon=True).start()
print(started.wait())
"""
    assert [run(sys.executable, "-c", program) for _ in range(3)] == [b"True\n"] * 3


def test_no_room_for_threads_is_a_memory_error():
    program = """
import cudatonemap, numpy, resource
frame = numpy.ones((8, 8, 3), numpy.float32)
used_bytes = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used_bytes + (64 << 20),) * 2)
try:
    cudatonemap.tonemap(frame, n_threads=256)
except MemoryError:
    print("no memory")
"""
    assert run(sys.executable, "-c", program) == b"no memory\n"


def test_properties_are_listed_typed_and_read_back():
    described, hints = cudatonemap.properties(), typing.get_type_hints(cudatonemap.Properties)
    assert list(described) == list(hints)
    mapper = ToneMapper()
    for name, (kind, default, _, choices, _) in described.items():
        assert mapper.get(name) == default
        if choices:
            assert typing.get_args(hints[name]) == choices
        elif kind in (int, float, bool):
            assert hints[name] is kind
    mapper.set(exposure=0.1, crop=(1, 2, 3, 4), probe_points=[(5, 6)], method="hable", dither=False)
    values = [mapper.get(name) for name in ("exposure", "crop", "probe_points", "method", "dither")]
    assert values == [0.1, [1, 2, 3, 4], [[5, 6]], "hable", False]
    assert described["exposure"].limits == (-10, 10)
    with pytest.raises(ValueError, match="exposre"):
        mapper.get("exposre")
    with pytest.raises(AttributeError):
        mapper.exposure = 3


def test_a_copy_finds_its_table_from_another_directory(tmp_path, monkeypatch):
    (tmp_path / "inverse.cube").write_text("LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")
    monkeypatch.chdir(tmp_path)
    mapper = ToneMapper(lut_file="inverse.cube")
    monkeypatch.chdir("/")
    assert worst_difference(pickle.loads(pickle.dumps(mapper))(linear_light()), mapper(linear_light())) == 0


def test_threads_may_share_a_mapper(backend):
    mapper = ToneMapper(backend=backend, method="none", dither=False)
    worst = []

    def work(seed):
        planes = p010_planes(64 + 2 * seed, 48, seed)
        expected = tonemap(planes, backend=backend, method="none", dither=False, **PQ)
        worst.append(max(worst_difference(mapper(planes, **PQ), expected) for _ in range(10)))

    threads = [threading.Thread(target=work, args=(seed,)) for seed in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert worst == [0] * 4


def test_other_threads_run_during_a_call():
    mapper, planes = ToneMapper(n_threads=1, blur=8), p010_planes(3840, 2160)
    thread = threading.Thread(target=lambda: mapper(planes, **PQ))
    ticks = [time.monotonic()]
    thread.start()
    while thread.is_alive():
        time.sleep(0.001)
        ticks.append(time.monotonic())
    assert numpy.diff(ticks).max() < 0.7 * (ticks[-1] - ticks[0])


def test_statistics_of_converted_sdr_are_those_of_the_frame_as_it_was():
    picture = numpy.random.default_rng(0).integers(0, 200, (40, 60, 3), numpy.uint8)
    asked, unasked = ToneMapper(size=(30, 20), post_messages=True), ToneMapper(size=(30, 20))
    for step in range(3):
        for mapper in (asked, unasked):
            mapper(picture[::-1], time=step)
        picture += 1
        assert unasked.stats["mean"] == asked.stats["mean"] and unasked.stats["sharpness"] == asked.stats["sharpness"]
