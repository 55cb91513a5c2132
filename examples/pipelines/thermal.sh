#!/usr/bin/env bash
# A thermal camera that gives raw 16-bit counts, such as a FLIR Boson or Lepton.
# SOURCE and SINK replace the ends of the pipeline.
set -euo pipefail
read -ra source <<<"${SOURCE:-v4l2src}"
read -ra sink <<<"${SINK:-videoconvertscale ! autovideosink}"
exec gst-launch-1.0 -e "${source[@]}" ! video/x-raw,format=GRAY16_LE \
  ! cudatonemap @preset=thermal ! "${sink[@]}"
