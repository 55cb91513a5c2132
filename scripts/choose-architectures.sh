#!/usr/bin/env bash
# Prints the GPU architectures to build for, a line each, or fails with a sentence on why this toolkit cannot serve.
# Usage: choose-architectures.sh NVCC [ARCHITECTURE...]. With none, it takes all that toolkit and kernels support.
# "native" stands for this machine's GPUs.
set -euo pipefail
nvcc=$1
shift
readonly oldest_kernels=61

refuse() {
  echo "$1" >&2
  exit 1
}

release=$("$nvcc" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
((${release%%.*} >= 12)) || refuse "The CUDA toolkit is $release, and the CUDA engine needs 12.0 or later."
"$nvcc" -std=c++20 -E -x cu /dev/null >/dev/null 2>&1 ||
  refuse "CUDA $release does not take this C++ compiler; name an older one, as in NVCC_PREPEND_FLAGS='-ccbin g++-12'."

mapfile -t known < <("$nvcc" --list-gpu-arch | sed -n 's/^compute_\([0-9]*\)$/\1/p' | sort -n | awk "\$1 >= $oldest_kernels")
if [[ $* == native ]]; then
  # Without a GPU, as in a container's build, these cover any that the build may meet. The quick kernels need 8.0 and
  # 9.0, and newer GPUs compile the PTX of the last.
  capabilities=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) ||
    capabilities=$(printf '%s\n' "${known[0]}" 80 90)
  mapfile -t present < <(tr -d . <<<"$capabilities" | sort -u)
  set -- "${present[@]}"
fi
# Code for the first of a family runs on the rest of it.
(($# > 0)) || printf '%s\n' "${known[@]}" | awk '!seen[int($1 / 10)]++'
for wanted in "$@"; do
  number=${wanted%%[!0-9]*}
  ((number >= oldest_kernels)) || refuse "A GPU of compute capability $number is too old, as the CUDA engine needs $oldest_kernels or later."
  ((number >= known[0])) || refuse "CUDA $release no longer builds for compute capability $number; CUDA 12 does."
  # A GPU that is newer than the toolkit compiles the PTX of the newest that it knows.
  echo "$(printf '%s\n' "${known[@]}" | awk "\$1 <= $number" | tail -n 1)${wanted#"$number"}"
done
