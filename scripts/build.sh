#!/usr/bin/env bash
# Installs what is missing, and builds for this machine's GPU. Usage: scripts/build.sh BUILD_DIR [TARGET...]
# MESON_OPTIONS go to the first `meson setup`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$1
shift

packages=(g++ meson ninja-build pkg-config libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev libhwy-dev
  libopenexr-dev libgtest-dev gstreamer1.0-{tools,libav} gstreamer1.0-plugins-{base,good,bad,ugly})
read -ra options <<<"${MESON_OPTIONS:-}"
if PATH=$PATH:/usr/local/cuda/bin command -v nvcc >/dev/null; then
  packages+=(libgstreamer-plugins-bad1.0-dev libgl-dev)
  # Without a GPU, any one architecture shows that the code compiles.
  capabilities=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) || capabilities=7.5
  options=("-Dgpu_architectures=$(tr -d . <<<"$capabilities" | sort -u | paste -sd,)" "${options[@]}")
else
  echo "There is no CUDA toolkit (nvcc), so this build uses the CPU."
fi
"$root/scripts/install-packages.sh" "${packages[@]}"

[[ -f $build/build.ninja ]] || meson setup "$build" "$root" "${options[@]}"
meson compile -C "$build" "$@"
