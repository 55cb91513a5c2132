#!/usr/bin/env bash
# An HEVC or H.264 file to upright 8-bit 4:2:0 BT.709 H.264, with its sound. Usage: transcode.sh IN.mp4 OUT.mp4
# Frames stay on the GPU. DECODER and ENCODER replace NVDEC and NVENC; on GStreamer 1.24, set ENCODER=nvcudah264enc.
set -euo pipefail
: "${2:?Usage: transcode.sh IN.mp4 OUT.mp4}"
if [[ $1 -ef $2 ]]; then
  echo "The output would overwrite the input" >&2
  exit 2
fi
# shellcheck source=examples/pipelines/delivery.sh
source "$(dirname "$0")/delivery.sh"
inspect_file "$1" 'audio/mpeg;audio/x-ac3;audio/x-eac3;audio/x-opus;audio/x-flac;audio/x-alac;audio/x-raw'
case $streams in
  *video/x-h265*) codec=h265 ;;
  *video/x-h264*) codec=h264 ;;
  *)
    echo "The input holds neither HEVC nor H.264 video" >&2
    exit 1
    ;;
esac
dolby=()
if [[ $codec == h265 ]] && gst-inspect-1.0 --exists dolbyrpuparse; then dolby=(dolbyrpuparse '!'); fi

# An existing output is replaced only by a finished one.
unfinished=$2.$$.part
trap 'rm -f -- "$unfinished"' EXIT
launch filesrc location=/dev/fd/3 ! qtdemux name=source ! "video/x-$codec" ! queue \
  ! "${dolby[@]}" "${codec}parse" ! "${DECODER:-nv${codec}dec}" \
  ! progressreport name=progress update-freq=1 ! cudatonemap \
  ! "video/x-raw(ANY),format=NV12,colorimetry=bt709,$even_sides" \
  ! "${ENCODER:-nvh264enc}" ! h264parse ! mp4mux name=mux ! filesink location=/dev/fd/4 \
  "${sound[@]}" 3<"$1" 4>"$unfinished"
mv -fT -- "$unfinished" "$2"
