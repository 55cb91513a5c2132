"""The FFmpeg filter. ffmpeg/test.sh builds it and runs this file, which pytest does not collect by itself."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy
import pytest
from conftest import CLIP, ROOT, clip_with_matrix, has_gpu, p010_planes, run, stacked, worst_difference
from cudatonemap import ToneMapper, properties

TREE = Path(os.environ["TONEMAP_FFMPEG_DIR"])
NVDEC = "-hwaccel cuda -hwaccel_output_format cuda"
RAW = "-f rawvideo -pix_fmt p010le -s 96x64 -r 30"
PQ = "-color_trc smpte2084 -color_primaries bt2020 -colorspace bt2020nc"
needs_gpu = pytest.mark.skipif(not has_gpu(), reason="No GPU")


@pytest.fixture(autouse=True)
def in_folder_with_clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CLIP, "pq.mp4")
    Path("raw").write_bytes(b"".join(stacked(p010_planes(seed=seed)).tobytes() for seed in range(4)))


def ffmpeg(line, status=0):
    result = subprocess.run([TREE / "ffmpeg", "-nostdin", "-y", *line.split()], capture_output=True, timeout=100)
    assert (result.returncode != 0) == status and result.returncode >= 0, result.stderr.decode()
    return result


def samples(line, dtype=numpy.uint8):
    return numpy.frombuffer(ffmpeg(f"{line} -fps_mode passthrough -f rawvideo -").stdout, dtype)


def encoded(line):
    ffmpeg(f"{line} -c:v libx264 -preset ultrafast out.mp4")
    found = json.loads(run(TREE / "ffprobe", "-of", "json", "-show_streams", "-show_frames", "out.mp4"))
    return found["streams"][0], found["frames"]


def side_data(holder):
    return {name: value for item in holder.get("side_data_list", []) for name, value in item.items()}


@pytest.mark.parametrize(
    ("options", "arguments", "format_name", "colorimetry"),
    [
        ("w=iw", {}, "yuv420p", None),
        (
            "w=iw/2:h=-1:format=rgb24:exposure=0.5:local-contrast=2:preset=webcam",
            {"exposure": 0.5, "local_contrast": 2, "preset": "webcam"},
            "rgb24",
            None,
        ),
        ("transfer=hlg:target_peak=600", {"target_peak": 600}, "yuv420p10le", "bt2100-hlg"),
    ],
)
def test_the_picture_is_the_packages(options, arguments, format_name, colorimetry):
    av = pytest.importorskip("av")
    with av.open("pq.mp4") as clip:
        frames = list(clip.decode(video=0))
    mapper = ToneMapper((160, 91) if "iw/2" in options else None, **arguments)
    results = [mapper.to_frame(frame, format_name, colorimetry) for frame in frames]
    dtype = numpy.uint16 if colorimetry else numpy.uint8
    expected = numpy.concatenate(
        [
            numpy.frombuffer(plane, dtype)
            .reshape(plane.height, -1)[:, : plane.width * (3 if format_name == "rgb24" else 1)]
            .ravel()
            for result in results
            for plane in result.planes
        ]
    )
    assert worst_difference(samples(f"-i pq.mp4 -vf cudatonemap={options}", dtype), expected) <= 1


def test_an_encoded_file_has_the_outputs_tags_and_light_levels():
    stream, frames = encoded("-i pq.mp4 -vf cudatonemap=transfer=pq:target_peak=600")
    assert (stream["pix_fmt"], stream["color_transfer"], stream["color_space"]) == (
        "yuv420p10le",
        "smpte2084",
        "bt2020nc",
    )
    for holder in (stream, frames[0]):
        assert (side_data(holder)["max_content"], side_data(holder)["max_luminance"]) == (600, "6000000/10000")
    os.rename("out.mp4", "hdr.mp4")
    stream, frames = encoded("-i hdr.mp4 -vf cudatonemap")
    tags = [stream[name] for name in ("pix_fmt", "color_range", "color_transfer", "color_primaries", "color_space")]
    assert tags == ["yuv420p", "tv", "bt709", "bt709", "bt709"]
    assert not {"max_content", "max_luminance"} & {*side_data(stream), *side_data(frames[0])}


@pytest.mark.parametrize("size", ["w=50:h=-2", "w=-1:h=32", "w=40:h=40", "w=iw*sar:h=ih"])
def test_sizes_are_those_of_scale(size):
    streams = [
        encoded(f"{RAW} -i raw -vf scale=96:64,setsar=4/3,{name}={size}")[0] for name in ("scale", "cudatonemap")
    ]
    assert len({(stream["width"], stream["height"], stream["sample_aspect_ratio"]) for stream in streams}) == 1


@pytest.mark.parametrize("decoding", ["", "-noautorotate", pytest.param(NVDEC, marks=needs_gpu)])
def test_a_rotated_clip_is_turned_once_or_keeps_its_tag(phone_clip, decoding):
    shutil.copy(phone_clip, "phone.mp4")
    stream, _ = encoded(f"{decoding} -i phone.mp4 -vf cudatonemap")
    assert (stream["height"] > stream["width"], side_data(stream).get("rotation", 0)) in [(True, 0), (False, -90)]


@needs_gpu
@pytest.mark.parametrize("matrix", [(0, 1, -1, 0), (0, -1, 1, 0), (0, 1, 1, 0), (-1, 0, 0, -1), (-1, 0, 0, 1)])
def test_a_rotated_clip_is_shown_alike_through_nvdec(matrix):
    def shown(decoding):
        encoded(f"{decoding} -i turned.mp4 -vf cudatonemap")
        return samples("-i out.mp4 -frames:v 1").astype(int)

    clip_with_matrix(Path("turned.mp4"), *matrix)
    assert numpy.abs(shown(NVDEC) - shown("")).mean() < 1


def test_a_flip_swaps_the_fields():
    log = ffmpeg(f"{RAW} -i raw -vf setfield=tff,cudatonemap=video_direction=vert,showinfo -f null -").stderr.decode()
    assert set(re.findall(r" i:(\w)", log)) == {"B"}


@pytest.mark.parametrize("reinit", [0, 1])
def test_a_change_of_size_and_format_is_followed(reinit):
    parts = [
        ffmpeg(f"{RAW} -i raw -s {size} -pix_fmt {name} -c:v libx264 -qp 1 -f h264 -").stdout
        for size, name in [("96x64", "yuv420p"), ("192x128", "yuv420p10le")]
    ]
    Path("both.h264").write_bytes(b"".join(parts))
    pictures = samples(f"-reinit_filter {reinit} -i both.h264 -vf cudatonemap=48:32:format=gray").reshape(2, 4, 32, 48)
    assert pictures.std() > 20 and numpy.abs(pictures[0].astype(int) - pictures[1]).mean() < 1


def test_help_lists_every_property_and_commands_change_them():
    listed = ffmpeg("-h filter=cudatonemap").stdout.decode()
    assert all(re.search(rf"^ +{name} +<string> .*T", listed, re.MULTILINE) for name in properties())
    Path("commands").write_text("0.05 cudatonemap exposure -3, cudatonemap stats 1;")
    line = f"{RAW} {PQ} -i raw -vf sendcmd=f=commands,cudatonemap=format=gray,metadata=print:file=stats"
    means = samples(line).reshape(4, -1).mean(1)
    assert means[2:].max() < 0.7 * means[:2].min()
    assert len(re.findall(r"lavfi.cudatonemap.max=\d", Path("stats").read_text())) == 2


def test_errors_and_warnings_reach_the_log():
    for options, words in [
        ("exposure=99", "exposure"),
        ("preset=x", "no preset"),
        ("format=pal8", "pal8"),
        ("format=nv12:transfer=pq", "10 bits"),
        ("crop=<900\\,0\\,8\\,8>", "crop"),
    ]:
        assert words in ffmpeg(f"-v error -i pq.mp4 -vf cudatonemap={options} -f null -", status=1).stderr.decode()
    assert ffmpeg(f"-v warning {RAW} -i raw -vf cudatonemap -f null -").stderr.count(b"names no transfer function") == 1


@needs_gpu
@pytest.mark.parametrize("download", [",hwdownload,format=nv12", ":format=nv12,format=nv12"])
def test_nvdec_gives_the_cpus_picture(download):
    expected = samples("-i pq.mp4 -vf cudatonemap=w=iw/2:h=-2:format=nv12")
    assert worst_difference(samples(f"{NVDEC} -i pq.mp4 -vf cudatonemap=w=iw/2:h=-2{download}"), expected) <= 1


def test_the_script_may_run_twice_and_refuses_other_versions(tmp_path):
    script, edited = ROOT / "ffmpeg/add-filter.sh", ["configure", "libavfilter/Makefile", "libavfilter/allfilters.c"]
    (tmp_path / "libavfilter").mkdir()
    for name in ["RELEASE", *edited]:
        shutil.copy(TREE / name, name)
    run(script, tmp_path)
    assert all((TREE / name).read_bytes() == Path(name).read_bytes() for name in edited)
    Path("RELEASE").write_text("6.1.2\n")
    result = subprocess.run([script, tmp_path], capture_output=True, text=True)
    assert result.returncode == 1 and "FFmpeg 6.1.2" in result.stderr
