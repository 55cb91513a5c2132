#!/usr/bin/env bash
# Adds the filter cudatonemap to an FFmpeg source tree, or brings it up to date. Usage: add-filter.sh FFMPEG_SOURCE
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd -- "${1:?Usage: add-filter.sh FFMPEG_SOURCE}"

if [[ ! -f RELEASE || ! -f libavfilter/allfilters.c ]]; then
  echo "$1 is not an FFmpeg source tree" >&2
  exit 1
fi
version=$(<RELEASE)
case $version in
  7.1 | 7.1.[0-9]*) filter_type=AVFilter ;;
  9.0 | 9.0.[0-9]*) filter_type=FFFilter ;;
  *)
    echo "This is FFmpeg $version, but the filter knows only 7.1 and 9.0. Nothing was changed." >&2
    exit 1
    ;;
esac

# A file, the start of the line that the addition goes before, and the addition.
additions=(
  configure '  --enable-libdav1d ' '  --enable-libcudatonemap  enable tone mapping via libcudatonemap [no]'
  configure '    libdav1d$' '    libcudatonemap'
  configure 'tonemap_opencl_filter_deps=' 'cudatonemap_filter_deps="libcudatonemap"'
  configure 'enabled libdav1d ' 'enabled libcudatonemap    \&\& require_pkg_config libcudatonemap cudatonemap cudatonemap.h cudatonemap_get_tags'
  libavfilter/Makefile 'OBJS-..CONFIG_CURVES_FILTER' "OBJS-\$(CONFIG_CUDATONEMAP_FILTER)            += vf_cudatonemap.o cudatonemap_frames.o cudatonemap_options.o scale_eval.o"
  libavfilter/allfilters.c 'extern const .* ff_vf_curves;' "extern const $filter_type ff_vf_cudatonemap;"
)
for ((at = 0; at < ${#additions[@]}; at += 3)); do
  if ! grep -q "^${additions[at + 1]}" "${additions[at]}"; then
    echo "${additions[at]} is not as in FFmpeg $version. Nothing was changed." >&2
    exit 1
  fi
done
for ((at = 0; at < ${#additions[@]}; at += 3)); do
  grep -qxF -- "${additions[at + 2]//\\/}" "${additions[at]}" ||
    sed -i "0,/^${additions[at + 1]}/s//${additions[at + 2]}\n&/" "${additions[at]}"
done
install -C -m 644 "$here"/*.[ch] libavfilter/
echo "FFmpeg $version has the filter. Configure it with --enable-libcudatonemap."
