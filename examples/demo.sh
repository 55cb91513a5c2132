#!/usr/bin/env bash
# Builds the plugin, tone-maps FILE or a generated scene, and writes a video and a before/after picture.
# Usage: examples/demo.sh [FILE]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${BUILD_DIR:-$root/build}
out=${OUTPUT_DIR:-$PWD/demo-output}

if (($# > 1)) || { (($# == 1)) && [[ ! -f $1 ]]; }; then
  echo "Usage: $0 [FILE], where FILE is a video, a photo or an .exr" >&2
  exit 2
fi
"$root/scripts/build.sh" "$build" gstcudatonemap sunrise
export GST_PLUGIN_PATH=$build/gst
mkdir -p "$out"

# Files are passed as descriptors, because gst-launch would parse their names.
if (($# == 0)); then
  scene=$(mktemp)
  trap 'rm -f "$scene"' EXIT
  echo "Drawing a scene"
  "$build/examples/sunrise" >"$scene"
  input=$scene
  decode=(rawvideoparse format=rgba64-le width=960 height=540 framerate=30/1 colorimetry=1:1:14:1)
else
  input=$1
  still=('!' imagefreeze num-buffers=30 '!' 'video/x-raw,framerate=30/1')
  case $(head -c 4 "$input" | od -An -tx1 | tr -d ' ') in
    762f3101) decode=(exrfloatdec "${still[@]}") ;;
    ffd8ff* | 89504e47) decode=(decodebin "${still[@]}") ;;
    *) decode=(decodebin) ;;
  esac
fi
play() { gst-launch-1.0 -q filesrc location=/dev/fd/3 ! "${decode[@]}" ! "$@" 3<"$input"; }

# H.264 needs even sides.
play cudatonemap ! video/x-raw,format=I420 ! videoscale ! 'video/x-raw,width=[2,16384,2],height=[2,16384,2]' \
  ! x264enc pass=qual quantizer=18 speed-preset=fast ! mp4mux ! filesink location=/dev/fd/4 4>"$out/tonemapped.mp4"
# Some decoders call it an error when no more frames are wanted.
play cudatonemap view=split ! video/x-raw,format=RGB ! imagefreeze num-buffers=1 ! pngenc \
  ! filesink location=/dev/fd/4 4>"$out/before-after.png" 2>/dev/null || [[ -s $out/before-after.png ]]
echo "Wrote $out/tonemapped.mp4"
echo "Wrote $out/before-after.png, with the plain conversion on the left"
