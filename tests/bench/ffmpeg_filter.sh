#!/usr/bin/env bash
# Times the FFmpeg filter on one CPU thread beside zscale with tonemap, in milliseconds a frame.
# Usage: ffmpeg_filter.sh FFMPEG CLIP, where FFMPEG has both and CLIP is HDR10. Its first frame is repeated.
set -euo pipefail
frames=200
zscale=zscale=t=linear:npl=100,format=gbrpf32le,zscale=p=bt709,tonemap=hable,zscale=t=bt709:m=bt709:r=tv,format=yuv420p
for filter in null cudatonemap "$zscale"; do
  start=$(date +%s%N)
  "$1" -v error -filter_threads 1 -i "$2" -an -vf "loop=-1:1,$filter" -frames:v $frames -f null -
  awk -v name="${filter%%=*}" "BEGIN { printf \"| %s | %.1f |\\n\", name, ($(date +%s%N) - $start) / 1e6 / $frames }"
done
