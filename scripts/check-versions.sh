#!/usr/bin/env bash
# Fails with one sentence if GStreamer or Meson is too old, as installed or else as this system would install it.
set -euo pipefail

# need NAME LEAST PACKAGE COMMAND...: the command prints the installed version.
need() {
  local version
  version=$("${@:4}" 2>/dev/null) ||
    version=$(LC_ALL=C apt-cache policy "$3" 2>/dev/null | sed -n 's/^ *Candidate: \([0-9]*:\)\?\([0-9.]*\).*/\2/p') || true
  if [[ -n $version ]] && ! printf '%s\n' "$2" "$version" | sort -CV; then
    echo "$1 is $version here, and cudatonemap needs $2 or later." >&2
    exit 1
  fi
}

need GStreamer 1.22 libgstreamer1.0-dev pkg-config --modversion gstreamer-1.0
need Meson 1.0 meson meson --version
