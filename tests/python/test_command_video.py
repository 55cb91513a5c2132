"""cudatonemap convert and inspect, on videos."""

import json
import resource
import shutil
import signal
import struct
import subprocess
import time

import av
import numpy
import pytest
from command import COMMAND, command, ffmpeg, first_rgb, frame_times, needs_ffmpeg, probe
from conftest import CLIP
from cudatonemap import ToneMapper
from cudatonemap._cli import boxes

pytestmark = needs_ffmpeg
PICTURE = "-f lavfi -i smptebars=s=160x96:d=1"
PQ = "-pix_fmt yuv420p10le -color_trc smpte2084 -color_primaries bt2020 -colorspace bt2020nc"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def converted(source, target="out.mp4", *options):
    command("convert", source, target, *options)
    return probe(target)


def test_a_phone_clip_becomes_upright_sdr_with_its_index_first(phone_clip, tmp_path):
    shutil.copy(phone_clip, '-it\'s: "a" clip.mp4')
    (video,) = converted('-it\'s: "a" clip.mp4')["streams"]
    tags = [video[name] for name in ("codec_name", "pix_fmt", "color_transfer", "color_primaries", "color_space")]
    assert tags == ["h264", "yuv420p", "bt709", "bt709", "bt709"] and "side_data_list" not in video
    with av.open(str(phone_clip)) as clip:
        expected = ToneMapper()(next(clip.decode(video=0)))
    assert numpy.abs(first_rgb("out.mp4", video["width"], video["height"]) - expected).mean() < 2
    assert frame_times("out.mp4") == pytest.approx(frame_times(phone_clip), abs=1e-3)
    data = (tmp_path / "out.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.parametrize(
    ("suffix", "audio", "subtitles"),
    [("mp4", "ac3 aac", "mov_text"), ("mkv", "ac3 pcm_s16le", "subrip"), ("webm", "opus opus", "webvtt")],
)
def test_every_track_and_chapter_comes_through(tmp_path, suffix, audio, subtitles):
    (tmp_path / "a.srt").write_text("1\n00:00:00,200 --> 00:00:00,700\nGrüß Gott\n")
    chapters = "".join(f"[CHAPTER]\nTIMEBASE=1/10\nSTART={n}\nEND={n + 5}\ntitle=Part {n}\n" for n in (0, 5))
    (tmp_path / "tags").write_text(f";FFMETADATA1\ncreation_time=2020-02-03T04:05:06Z\n{chapters}")
    sound = "-f lavfi -i sine=d=1 -itsoffset 0.3 -f lavfi -i sine=d=0.7"
    ffmpeg(
        f"{PICTURE} {sound} -i a.srt -i tags -map 0 -map 1 -map 2 -map 3 -map_metadata 4 {PQ}"
        " -c:a:0 ac3 -c:a:1 pcm_s16le"
        " -metadata:s:1 language=eng -metadata:s:2 language=deu -metadata:s:3 language=deu -disposition:1 0"
        " -disposition:2 default -c:s srt in.mkv"
    )
    result = converted("in.mkv", f"out.{suffix}")
    video, first, second, text = result["streams"][:4]
    assert [first["codec_name"], second["codec_name"], text["codec_name"]] == [*audio.split(), subtitles]
    assert [track["tags"]["language"] for track in (first, second, text)] == ["eng", "deu", "deu"]
    assert [track["disposition"]["default"] for track in (first, second)] == [0, 1]
    assert float(second["start_time"]) - float(video["start_time"]) == pytest.approx(0.3, abs=0.03)
    assert [chapter["tags"]["title"] for chapter in result["chapters"]] == ["Part 0", "Part 5"]
    assert result["format"]["tags"]["creation_time"].startswith("2020-02-03T04:05:06")
    assert float(result["format"]["duration"]) == pytest.approx(1, abs=0.06)
    cue = ffmpeg(f"-i out.{suffix} -f srt -").decode()
    assert "Grüß Gott" in cue and "00:00:00,2" in cue and "00:00:00,7" in cue


def test_what_the_container_cannot_hold_is_named(tmp_path):
    (tmp_path / "font.ttf").write_bytes(b"font")
    ffmpeg(f"{PICTURE} -attach font.ttf -metadata:s:t mimetype=font/ttf in.mkv")
    assert "attachment track 1 (font.ttf) is left out" in command("convert", "in.mkv", "out.mp4").stderr
    assert converted("in.mkv", "out.mkv")["streams"][1]["tags"]["filename"] == "font.ttf"


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_cover_comes_through(tmp_path, suffix):
    ffmpeg(f"{PICTURE} -frames:v 1 cover.png")
    ffmpeg(f"{PICTURE} -i cover.png -map 0 -map 1 -c:v:1 copy -disposition:1 attached_pic in.mp4")
    assert converted("in.mp4", f"out.{suffix}")["streams"][1]["disposition"]["attached_pic"]
    assert ffmpeg(f"-i out.{suffix} -map 0:1 -c copy -f image2pipe -") == (tmp_path / "cover.png").read_bytes()


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_tags_that_are_not_utf_8_do_no_harm(tmp_path, suffix):
    title = "title=Caf\xe9 au lait\n"
    chapter = "[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=5\n"
    (tmp_path / "tags").write_text(f";FFMETADATA1\n{title}[STREAM]\n{title}{chapter}{title}", "latin-1")
    ffmpeg(f"{PICTURE} -i tags -map_metadata 1 -map_metadata:s:0 1:s:0 {PQ} in.mkv")
    assert (tmp_path / "in.mkv").read_bytes().count(b"Caf\xe9") == 3
    result = converted("in.mkv", f"out.{suffix}")
    assert [part["tags"]["title"] for part in (result["format"], *result["chapters"])] == ["Caf\ufffd au lait"] * 2
    command("inspect", "in.mkv")


def test_plain_sdr_is_copied():
    ffmpeg(f"{PICTURE} -pix_fmt yuv420p in.mkv")
    converted("in.mkv")
    assert ffmpeg("-i in.mkv -c copy -f md5 -") == ffmpeg("-i out.mp4 -c copy -f md5 -")


@pytest.mark.parametrize(
    "encoding", ["-pix_fmt yuvj420p -colorspace bt470bg", "-pix_fmt yuv444p -colorspace smpte170m"]
)
def test_other_sdr_keeps_its_colours(encoding):
    ffmpeg(
        f"-f lavfi -i gradients=s=161x97:d=1:seed=1:c0=red:c1=0x204080 -vf format=yuv444p,crop=160:96 {encoding} in.mp4"
    )
    (video,) = converted("in.mp4")["streams"]
    assert (video["pix_fmt"], video["color_range"], video["color_space"]) == ("yuv420p", "tv", "bt709")
    assert numpy.abs(first_rgb("out.mp4", 160, 96) - first_rgb("in.mp4", 160, 96)).mean() < 2


@pytest.mark.parametrize(("order", "is_top_first"), [("tff", 1), ("bff", 0)])
def test_fields_and_the_pixel_aspect_stay(order, is_top_first):
    ffmpeg(
        f"{PICTURE} -f lavfi -i sine=d=1 -vf setdar=4/3,setfield={order} -flags +ildct+ilme -top {is_top_first} in.ts"
    )
    result = converted("in.ts")
    assert result["streams"][0]["sample_aspect_ratio"] == "4:5" and float(result["format"]["start_time"]) < 0.05
    frames = probe("out.mp4", "-select_streams v -show_frames")["frames"]
    assert {(frame["interlaced_frame"], frame["top_field_first"]) for frame in frames} == {(1, is_top_first)}


def test_variable_rates_and_edit_lists_stay():
    tags = "-color_trc arib-std-b67 -color_primaries bt2020 -colorspace bt2020nc"
    ffmpeg(f"{PICTURE} -vf select=not(mod(n\\,4))+gt(n\\,18) -vsync vfr -c:v prores_ks {tags} varying.mov")
    ffmpeg(f"{PICTURE} -f lavfi -i sine=d=1 {PQ} whole.mp4")
    ffmpeg("-ss 0.4 -i whole.mp4 -c copy trimmed.mp4")
    for source in ("varying.mov", "trimmed.mp4"):
        result = converted(source, "out.mp4", "--overwrite")
        assert frame_times("out.mp4") == pytest.approx(frame_times(source), abs=1e-3)
        durations = [[float(track["duration"]) for track in file["streams"]] for file in (result, probe(source))]
        assert durations[0] == pytest.approx(durations[1], abs=0.045)


@pytest.mark.parametrize("target", ["out.mp4", "out.mkv"])
def test_hdr10_has_its_measured_levels_in_the_stream_and_the_container(target):
    quarter_lit = "format=yuv420p10le,geq=if(lt(X\\,32)\\,636\\,64):512:512"
    ffmpeg(f"-f lavfi -i color=s=128x64:d=0.2 -vf {quarter_lit} {PQ} -qp 0 in.mp4")
    (video,) = converted("in.mp4", target, "--to", "hdr10")["streams"]
    assert (video["codec_name"], video["pix_fmt"], video["color_transfer"]) == ("hevc", "yuv420p10le", "smpte2084")
    ffmpeg(f"-i {target} -c copy bare.hevc")
    for holder in (video, probe("bare.hevc", "-show_frames")["frames"][0]):
        stated = {name: value for side_data in holder["side_data_list"] for name, value in side_data.items()}
        assert (stated["max_content"], stated["max_average"]) == pytest.approx(
            (401, 101), abs=2
        ) and "max_luminance" in stated
    assert frame_times(target) == pytest.approx(frame_times("in.mp4"), abs=1e-3)


def test_options_reach_the_picture():
    options = ["--to", "hlg", "--size", "x30", "--codec", "av1", "--quality", "40", "--set", "video-direction=180"]
    (video,) = converted(CLIP, "out.mkv", *options)["streams"]
    assert (video["codec_name"], video["height"], video["color_transfer"]) == ("av1", 30, "arib-std-b67")
    assert "exposure" in command("convert", CLIP, "b.mp4", "--set", "exposure=99", status=1).stderr


def with_box(tmp_path, kind, content):
    """A grey card in Apple Log. The index comes last, so it can grow."""
    ffmpeg("-f lavfi -i color=s=128x64:d=0.2 -vf format=yuv422p10le,geq=492:512:512 -c:v prores_ks in.mov")
    (tmp_path / "in.mov").write_bytes(
        boxes.with_sample_entry_boxes((tmp_path / "in.mov").read_bytes(), {kind: content})
    )


def test_a_clip_that_says_it_is_log_is_treated_so(tmp_path):
    with_box(tmp_path, b"logs", b"com.apple.rec2020.apple-log")
    converted("in.mov")
    assert first_rgb("out.mp4", 128, 64).mean() == pytest.approx(108, abs=3)
    ffmpeg("-i in.mov -c copy -movflags use_metadata_tags -metadata com.dji.camera.ColorGammaSxS=D-LogM dji.mov")
    assert "D-LogM" in command("convert", "dji.mov", "dji.mp4", status=1).stderr


def test_dolby_vision_10_0_is_refused_by_name(tmp_path):
    with_box(tmp_path, b"dvvC", struct.pack(">BBH20x", 1, 0, 10 << 9 | 5 << 3 | 5))
    assert "profile 10.0" in command("convert", "in.mov", "out.mp4", status=1).stderr


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_no_file_is_replaced_unasked_and_never_the_input(tmp_path):
    shutil.copy(CLIP, "in.mp4")
    (tmp_path / "old.mp4").write_text("old")
    (tmp_path / "link.mp4").symlink_to("in.mp4")
    assert "exists" in command("convert", "in.mp4", "old.mp4", status=1).stderr
    assert "is the input" in command("convert", "in.mp4", "link.mp4", "--overwrite", status=1).stderr
    assert (tmp_path / "old.mp4").read_text() == "old" and (tmp_path / "in.mp4").read_bytes() == CLIP.read_bytes()


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize("damage", ["cut", "scrambled"])
def test_a_damaged_file_leaves_nothing(tmp_path, suffix, damage):
    ffmpeg(f"-f lavfi -i testsrc2=s=320x240:d=2 -pix_fmt yuv420p -movflags faststart in.{suffix}")
    data = (tmp_path / f"in.{suffix}").read_bytes()
    rest = b"" if damage == "cut" else numpy.random.default_rng(0).bytes(9000) + data[len(data) // 2 + 9000 :]
    (tmp_path / f"in.{suffix}").write_bytes(data[: len(data) // 2] + rest)
    assert "damaged" in command("convert", f"in.{suffix}", "out.mp4", status=1).stderr
    assert names(tmp_path) == [f"in.{suffix}"]


def test_a_full_disk_or_an_interruption_leaves_nothing(tmp_path):
    ffmpeg(f"-f lavfi -i testsrc2=s=640x360:d=1 {PQ} -preset ultrafast short.mp4")
    ffmpeg("-stream_loop 100 -i short.mp4 -c copy in.mp4")
    limited = command(
        "convert",
        "in.mp4",
        "out.mp4",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000)),
    )
    assert "too large" in limited.stderr
    # A shell's background job inherits an ignored SIGINT, which a terminal's command does not.
    interruptible = ["env", "--default-signal=INT", *COMMAND, "convert", "in.mp4", "out.mp4"]
    with subprocess.Popen(interruptible, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(path.stat().st_size for path in tmp_path.glob(".*")):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=20)[1].endswith("interrupted\n") and process.returncode == 130
    assert names(tmp_path) == ["in.mp4", "short.mp4"]


def test_a_folder_goes_on_after_a_bad_file_and_later_does_only_what_is_missing(tmp_path):
    (tmp_path / "in/more").mkdir(parents=True)
    (tmp_path / "in/bad.mp4").write_text("not a video")
    (tmp_path / "in/notes.txt").write_text("text")
    for name in ("clip.mov", "clip.mp4", "more/other.MOV"):
        shutil.copy(CLIP, tmp_path / "in" / name)
    assert "3 converted, 0 already there, 1 failed" in command("convert", "in", "in/out", status=1).stderr
    assert names(tmp_path / "in/out") == ["clip.mov.mp4", "clip.mp4", "more"]
    shutil.copy(CLIP, "in/bad.mp4")
    assert "1 converted, 3 already there, 0 failed" in command("convert", "in", "in/out").stderr


def test_inspect(phone_clip, tmp_path):
    facts = json.loads(command("inspect", phone_clip, "--json", "--plot", "levels.png").stdout)
    assert (facts["transfer"], facts["orientation"], facts["codec"]) == ("pq", "90r", "hevc")
    assert facts["max_cll"] > facts["max_fall"] > 0 and facts["plan"].startswith("tone map HDR to SDR, upright")
    assert (tmp_path / "levels.png").read_bytes().startswith(b"\x89PNG")
    assert "max_cll:" in command("inspect", phone_clip).stdout
