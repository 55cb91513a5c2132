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
nvidia-smi &>/dev/null || export MESON_OPTIONS="-Dcuda=disabled ${MESON_OPTIONS:-}"
"$root/scripts/build.sh" "$build" gstcudatonemap sunrise
export GST_PLUGIN_PATH=$build/gst
mkdir -p "$out"

# shellcheck source=examples/pipelines/delivery.sh
source "$root/examples/pipelines/delivery.sh"
sound=()
look=()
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
    ffd8ff* | 89504e47)
      decode=(decodebin "${still[@]}")
      look=(method=adaptive) # by default, an SDR file is left as it is
      ;;
    *)
      decode=(decodebin name=source '!' 'video/x-raw(ANY)')
      inspect_file "$input" audio/x-raw
      ;;
  esac
fi

# Earlier results are replaced only by finished ones.
video=$out/tonemapped.mp4
picture=$out/before-after.png
# The picture needs only the first frame. The rest must neither hold up the video nor end it.
if ! launch filesrc location=/dev/fd/3 ! "${decode[@]}" ! progressreport name=progress update-freq=1 ! tee name=frames \
  ! queue ! cudatonemap "${look[@]}" ! "video/x-raw,format=I420,colorimetry=bt709,$even_sides" \
  ! x264enc pass=qual quantizer=18 speed-preset=fast ! mp4mux name=mux ! filesink location=/dev/fd/4 \
  frames. ! queue leaky=upstream ! errorignore ignore-eos=true ignore-error=false ignore-notnegotiated=false convert-to=ok \
  ! cudatonemap "${look[@]}" view=split ! video/x-raw,format=RGB \
  ! pngenc snapshot=true ! filesink location=/dev/fd/5 \
  "${sound[@]}" 3<"$input" 4>"$video.part" 5>"$picture.part" || [[ ! -s $picture.part ]]; then
  rm -f "$video.part" "$picture.part"
  echo "No video could be made of $input" >&2
  exit 1
fi
mv -f "$video.part" "$video"
mv -f "$picture.part" "$picture"
echo "Wrote $video"
echo "Wrote $picture, with the plain conversion in its left half"
