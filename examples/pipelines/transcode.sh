#!/usr/bin/env bash
# The video of an HDR HEVC file to SDR H.264, without leaving the GPU. Usage: transcode.sh IN.mp4 OUT.mp4
# DECODER and ENCODER replace NVDEC and NVENC.
set -euo pipefail
: "${2:?Usage: transcode.sh IN.mp4 OUT.mp4}"
if [[ $1 -ef $2 ]]; then
  echo "The output would overwrite the input" >&2
  exit 2
fi
# Files are passed as descriptors, because gst-launch would parse their names.
exec gst-launch-1.0 filesrc location=/dev/fd/3 ! qtdemux ! h265parse ! "${DECODER:-nvh265dec}" \
  ! cudatonemap ! "${ENCODER:-nvh264enc}" ! h264parse ! mp4mux ! filesink location=/dev/fd/4 3<"$1" 4>"$2"
