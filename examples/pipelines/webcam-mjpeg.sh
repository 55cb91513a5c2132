#!/usr/bin/env bash
# A V4L2 webcam that gives MJPEG.
# SOURCE and SINK replace the ends of the pipeline.
set -euo pipefail
read -ra source <<<"${SOURCE:-v4l2src}"
read -ra sink <<<"${SINK:-videoconvert ! autovideosink}"
exec gst-launch-1.0 -e "${source[@]}" ! image/jpeg ! jpegdec \
  ! queue leaky=downstream max-size-buffers=2 ! cudatonemap @preset=webcam ! "${sink[@]}"
