#!/usr/bin/env bash
# Builds a small FFmpeg with the filter from Debian's source, and tests it. Run tests/run.sh first.
# Usage: ffmpeg/test.sh 7.1|9.0. FFMPEG_OPTIONS go to FFmpeg's configure.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$(realpath -m "${BUILD_DIR:-$root/build}")
case ${1:-} in
  7.1) suite=trixie ;;
  9.0) suite=sid ;;
  *)
    echo "Usage: $0 7.1|9.0" >&2
    exit 2
    ;;
esac
work=$build/ffmpeg-$1
"$root/scripts/install-packages.sh" make nasm libx264-dev xz-utils

# apt gets a list of sources and a state of its own, so the system's stay as they are.
fetch() {
  mkdir -p "$work/apt/lists/partial"
  cd "$work/apt"
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >sources.list
  options=(-qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$PWD/lists"
    -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)")
  apt-get "${options[@]}" update
  apt-get "${options[@]}" source --tar-only ffmpeg nv-codec-headers
  tar -xf nv-codec-headers_*.orig.tar.*z
  make -s -C nv-codec-headers-*/ install PREFIX="$work/apt/headers"
  tar -C "$work" --strip-components=1 -xf ffmpeg_"$1"*.orig.tar.xz
}
[[ -f $work/RELEASE ]] || (fetch "$1")
"$root/ffmpeg/add-filter.sh" "$work"

cd "$work"
if [[ ! -f config.h ]]; then
  printf '%s\n' 'Name: cudatonemap' 'Description: uninstalled' 'Version: 1' "Cflags: -I$root/lib" \
    "Libs: -L$build/lib -Wl,-rpath,$build/lib -lcudatonemap" >cudatonemap.pc
  read -ra options <<<"${FFMPEG_OPTIONS:-}"
  PKG_CONFIG_PATH=$work:$work/apt/headers/lib/pkgconfig ./configure --quiet \
    --disable-{everything,autodetect,doc,debug,network,avdevice} \
    --optflags=-O1 --enable-{gpl,libx264,libcudatonemap,ffnvcodec,cuda,nvdec} --enable-hwaccel={hevc,h264}_nvdec \
    --enable-decoder={hevc,h264,rawvideo} --enable-parser={hevc,h264} --enable-encoder={libx264,rawvideo,wrapped_avframe} \
    --enable-demuxer={mov,matroska,h264,rawvideo} --enable-muxer={mp4,h264,rawvideo,null} --enable-protocol={file,pipe} \
    --enable-filter={cudatonemap,scale,sendcmd,metadata,showinfo,hwdownload,hwupload,loop,setsar,setfield} "${options[@]}"
fi
nice make -s -j"$(nproc)" ffmpeg ffprobe
TONEMAP_FFMPEG_DIR=$work meson devenv -C "$build" "${TEST_PYTHON:-$build/venv/bin/python}" -m pytest -q -p no:cacheprovider \
  "$root/tests/python/ffmpeg_filter.py"
