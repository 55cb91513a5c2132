#!/usr/bin/env bash
# Builds and runs the benchmark. Usage: tests/bench/run.sh [engine] [paths] [batches] [element] [cpu]
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=${BUILD_DIR:-$root/build}

"$root/scripts/check-versions.sh"
"$root/scripts/install-packages.sh" ffmpeg
"$root/scripts/build.sh" "$build" gstcudatonemap tonemap-bench
exec meson devenv -C "$build" tests/bench/tonemap-bench "$@"
