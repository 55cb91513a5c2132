#!/usr/bin/env bash
# Builds the fuzzers with Clang and runs them side by side. Clang 14, the default of Debian 12, lacks parts of C++20.
# Usage: [CXX=COMPILER] tests/fuzz/run.sh [SECONDS [cube|element|rpu...]]
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$root/build-fuzz

[[ -f $build/build.ninja ]] || CXX=${CXX:-clang++-22} meson setup "$build" "$root" -Dfuzzers=true -Dcuda=disabled \
  -Dopenexr=disabled -Dexamples=false -Doptimization=1 -Db_lundef=false -Db_sanitize=address,undefined \
  -Dcpp_args='-march=native -DHWY_COMPILE_ONLY_STATIC -fsanitize=fuzzer-no-link -fno-sanitize-recover=all'
names=("${@:2}")
((${#names[@]} > 0)) || names=(cube element rpu)
meson compile -C "$build" "${names[@]/%/-fuzzer}"

jobs=()
for name in "${names[@]}"; do
  mkdir -p "$build/$name-corpus"
  # GStreamer's parsers leak on bad text.
  ASAN_OPTIONS=detect_leaks=0 "$build/tests/fuzz/$name-fuzzer" -max_total_time="${1:-600}" -max_len=1024 \
    -artifact_prefix="$build/$name-" "$build/$name-corpus" "$root/tests/fuzz/$name-seeds" 2>"$build/$name.log" &
  jobs+=($!)
done
status=0
for job in "${jobs[@]}"; do wait "$job" || status=1; done
for name in "${names[@]}"; do tail -vn 2 "$build/$name.log"; done
exit $status
