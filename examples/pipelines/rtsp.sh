#!/usr/bin/env bash
# A network camera. Usage: rtsp.sh rtsp://HOST/PATH
# SINK replaces the end of the pipeline.
set -euo pipefail
# With a rank, decodebin plugs the parser that Dolby Vision needs.
export GST_PLUGIN_FEATURE_RANK=dolbyrpuparse:300${GST_PLUGIN_FEATURE_RANK:+,$GST_PLUGIN_FEATURE_RANK}
read -ra sink <<<"${SINK:-videoconvert ! autovideosink}"
exec gst-launch-1.0 -e rtspsrc location="${1:?Usage: rtsp.sh rtsp://HOST/PATH}" latency=200 \
  ! application/x-rtp,media=video ! decodebin ! cudatonemap ! "${sink[@]}"
