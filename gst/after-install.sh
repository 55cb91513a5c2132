#!/bin/sh
# Says what to set if GStreamer will not find the installed plugin by itself.
# Usage: after-install.sh PLUGIN_DIR GSTREAMER_PLUGIN_DIR
set -eu

[ "$(realpath -m "$1")" != "$(realpath -m "$2")" ] || exit 0
# Meson hides what a script prints when it succeeds, so this goes to Meson's own output. It never fails an install.
printf 'GStreamer does not search there by itself. Set:\n  export GST_PLUGIN_PATH="%s"\n' "$1" >>"/proc/$PPID/fd/1" || true
