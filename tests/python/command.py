"""Runs the command, and makes and reads files with FFmpeg's own programs."""

import json
import shutil
import subprocess
import sys

import numpy
import pytest
from conftest import run

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="No FFmpeg")
COMMAND = [sys.executable, "-m", "cudatonemap"]


def command(*words, status=0, **options):
    result = subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, timeout=200, **options)
    assert result.returncode == status and "Traceback" not in result.stderr, result.stderr
    return result


def ffmpeg(line, *words):
    return run("ffmpeg", "-v", "error", "-y", *line.split(), *words)


def probe(path, more=""):
    line = f"ffprobe -v error -of json -show_format -show_streams -show_chapters {more}"
    return json.loads(run(*line.split(), f"file:{path}"))


def frame_times(path):
    return [float(frame["pts_time"]) for frame in probe(path, "-select_streams v:0 -show_frames")["frames"]]


def first_rgb(path, width, height):
    filters = "-frames:v 1 -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgb24 -f rawvideo -"
    pixels = ffmpeg("-i", f"file:{path}", *filters.split())
    return numpy.frombuffer(pixels, numpy.uint8).reshape(height, width, 3).astype(float)
