#!/usr/bin/env bash
# Builds Debian packages of the plugin, the C library and its header, into the current directory.
# MESON_OPTIONS go to `meson setup`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$root/scripts/install-packages.sh" build-essential debhelper meson pkg-config libgl-dev libhwy-dev libopenexr-dev \
  libgstreamer{,-plugins-base,-plugins-bad}1.0-dev
mkdir "$work/source"
cp -r "$root"/{core,cpu,cuda,mapper,gst,lib,debian,docs,scripts,tests,meson.build,meson_options.txt,README.md,CHANGELOG.md} "$work/source"
(cd "$work/source" && DEB_BUILD_OPTIONS="noautodbgsym parallel=$(nproc)" dpkg-buildpackage --build=binary --no-sign)
cp -v "$work"/*.deb .
