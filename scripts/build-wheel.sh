#!/usr/bin/env bash
# Builds a wheel of the Python package that runs on other machines, into the current directory.
# MESON_OPTIONS go to `meson setup`, and PYTHON names the interpreter that the wheel is for.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$root/scripts/install-packages.sh" g++ pkg-config libhwy-dev python3-{dev,venv}
"${PYTHON:-python3}" -m venv "$work/venv"
export PATH=$work/venv/bin:$PATH
pip install --quiet --disable-pip-version-check auditwheel patchelf 'pip >= 23.1'
# An empty list of architectures is all of them, where pip alone would build for this machine's GPU.
read -ra options <<<"-Dgpu_architectures= ${MESON_OPTIONS:-}"
pip wheel --no-deps --wheel-dir "$work" "${options[@]/#/--config-settings=setup-args=}" "$root"
# This puts Highway's library into the wheel.
auditwheel repair --wheel-dir . "$work"/cudatonemap-*.whl
