#!/usr/bin/env bash
# Installs what is missing, and builds for this machine's GPU. Usage: scripts/build.sh BUILD_DIR [TARGET...]
# MESON_OPTIONS go to the first `meson setup`, and so does TEST_PYTHON, the interpreter to build the package for.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$1
shift

"$root/scripts/check-versions.sh"
packages=(g++ meson ninja-build pkg-config libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev libhwy-dev
  libopenexr-dev libgtest-dev gstreamer1.0-{tools,libav} gstreamer1.0-plugins-{base,base-apps,good,bad,ugly})
read -ra options <<<"${MESON_OPTIONS:-}"
options=("-Dpython=${TEST_PYTHON:-}" "${options[@]}")
if nvcc=$(PATH=$PATH:/usr/local/cuda/bin command -v nvcc); then
  # A toolkit can only be tried once there is a compiler.
  "$root/scripts/install-packages.sh" g++
  # Kernels that cannot run here are compiled only to be checked, and for that one architecture is enough.
  nvidia-smi &>/dev/null && wanted=native || wanted=75
  if architectures=$("$root/scripts/choose-architectures.sh" "$nvcc" "$wanted"); then
    packages+=(libgstreamer-plugins-bad1.0-dev libgl-dev)
    options=("-Dgpu_architectures=$(paste -sd, <<<"$architectures")" "${options[@]}")
  else
    echo "This build uses the CPU."
    options=(-Dcuda=disabled "${options[@]}")
  fi
else
  echo "There is no CUDA toolkit (nvcc), so this build uses the CPU."
fi
"$root/scripts/install-packages.sh" "${packages[@]}"

[[ -f $build/build.ninja ]] || meson setup "$build" "$root" "${options[@]}"
meson compile -C "$build" "$@"
