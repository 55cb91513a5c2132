#!/usr/bin/env bash
# A machine-vision camera that gives Bayer frames.
# SOURCE and SINK replace the ends of the pipeline.
set -euo pipefail
read -ra source <<<"${SOURCE:-v4l2src}"
read -ra sink <<<"${SINK:-videoconvert ! autovideosink}"
exec gst-launch-1.0 -e "${source[@]}" ! video/x-bayer ! cudatonemap ! "${sink[@]}"
