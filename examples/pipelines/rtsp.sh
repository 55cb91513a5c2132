#!/usr/bin/env bash
# A network camera. Usage: rtsp.sh rtsp://HOST/PATH
# SINK replaces the end of the pipeline.
set -euo pipefail
# With a rank, decodebin plugs the parser that Dolby Vision needs.
read -ra sink <<<"${SINK:-videoconvert ! autovideosink}"
# gst-launch parses its arguments, so all that it could take for syntax is percent-encoded, as a URL allows.
url=${1:?Usage: rtsp.sh rtsp://HOST/PATH}
for symbol in "\\" '"' "'" ' ' '!'; do url=${url//"$symbol"/$(printf '%%%02X' "'$symbol")}; done
exec gst-launch-1.0 -e rtspsrc location="$url" latency=200 \
  ! application/x-rtp,media=video ! decodebin ! cudatonemap ! "${sink[@]}"
