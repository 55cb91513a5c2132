#!/usr/bin/env bash
# An HDR HEVC file to upright 8-bit 4:2:0 BT.709 H.264, with its sound. Usage: transcode.sh IN.mp4 OUT.mp4
# Frames leave the GPU only if they have to be turned. DECODER and ENCODER replace NVDEC and NVENC; on GStreamer 1.24,
# set ENCODER=nvcudah264enc.
set -euo pipefail
: "${2:?Usage: transcode.sh IN.mp4 OUT.mp4}"
if [[ $1 -ef $2 ]]; then
  echo "The output would overwrite the input" >&2
  exit 2
fi
# shellcheck source=examples/pipelines/delivery.sh
source "$(dirname "$0")/delivery.sh"
inspect_file "$1" 'audio/mpeg;audio/x-ac3;audio/x-eac3;audio/x-opus;audio/x-flac;audio/x-alac;audio/x-raw'
turn=()
if $is_turned; then turn=(videoflip video-direction=auto '!'); fi
dolby=()
if gst-inspect-1.0 --exists dolbyrpuparse; then dolby=(dolbyrpuparse '!'); fi

launch filesrc location=/dev/fd/3 ! qtdemux name=source ! queue ! "${dolby[@]}" h265parse ! "${DECODER:-nvh265dec}" \
  ! progressreport name=progress update-freq=1 ! cudatonemap ! 'video/x-raw(ANY),format=NV12,colorimetry=bt709' \
  ! "${turn[@]}" "${ENCODER:-nvh264enc}" ! h264parse ! mp4mux name=mux ! filesink location=/dev/fd/4 \
  "${sound[@]}" 3<"$1" 4>"$2"
