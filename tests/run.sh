#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to GoogleTest, such as --gtest_filter='Still*'.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${BUILD_DIR:-$root/build}

"$root/scripts/check-versions.sh"
# For the viewer, for the examples' stand-ins, and for what results are compared with.
"$root/scripts/install-packages.sh" libgtk-3-dev gstreamer1.0-gtk3 xvfb xauth python3-gi gir1.2-gst-rtsp-server-1.0 \
  ffmpeg locales gstreamer1.0-{x,gl} libgl1-mesa-dri python3-opencv
# A build that the demo set up has not seen those packages.
[[ ! -f $build/build.ninja ]] || meson setup --reconfigure "$build" "$root" >/dev/null
"$root/scripts/build.sh" "$build"
exec meson devenv -C "$build" tests/tonemap-tests "$@"
