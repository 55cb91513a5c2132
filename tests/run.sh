#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. It ends on the line "N passed, N failed, N skipped".
# Arguments go to GoogleTest, such as --gtest_filter='Still*', and leave the Python tests out.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$(realpath -m "${BUILD_DIR:-$root/build}")
python=$build/venv/bin/python

"$root/scripts/check-versions.sh"
# For the viewer, for the examples' stand-ins, for what results are compared with, and for the Python package.
"$root/scripts/install-packages.sh" libgtk-3-dev gstreamer1.0-gtk3 xvfb xauth python3-gi gir1.2-gst-rtsp-server-1.0 \
  ffmpeg locales gstreamer1.0-{x,gl} libgl1-mesa-dri python3-{opencv,dev,venv}
# PyTorch and CuPy are too large to fetch, so their tests run only if the system or this environment has them.
[[ -x $python ]] || /usr/bin/python3 -m venv --system-site-packages "$build/venv"
"$python" -m pip install --quiet --disable-pip-version-check --requirement "$root/tests/python/requirements.txt"
# A build that the demo set up has not seen those packages.
[[ ! -f $build/build.ninja ]] || meson setup --reconfigure -Dpython="$python" "$build" "$root" >/dev/null
TEST_PYTHON=$python "$root/scripts/build.sh" "$build"
(($# == 0)) || exec meson devenv -C "$build" tests/tonemap-tests "$@"

status=0
meson devenv -C "$build" tests/tonemap-tests | tee "$build/cpp-tests.log" || status=1
meson devenv -C "$build" "$python" -m pytest -q -p no:cacheprovider "$root/tests/python" |
  tee "$build/python-tests.log" || status=1
# A program that crashed has printed no count, and counts as one failure.
tail -qn 1 "$build"/{cpp,python}-tests.log | awk '
  /^[0-9]+ passed, [0-9]+ failed, [0-9]+ skipped$/ { passed += $1; failed += $3; skipped += $5; next }
  { ++failed }
  END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }'
exit "$status"
