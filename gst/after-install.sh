#!/bin/sh
# Says what to set if GStreamer will not find the installed files by itself.
# Usage: after-install.sh PLUGIN_DIR GSTREAMER_PLUGIN_DIR PRESET_DIR GSTREAMER_PRESET_DIR
set -eu

advise() {
  if [ "$(realpath -m "$2")" != "$(realpath -m "$3")" ]; then
    printf 'GStreamer does not search there by itself. Set:\n  export %s="%s"\n' "$1" "$2"
  fi
}

# Meson hides what a script prints when it succeeds, so this goes to Meson's own output. It never fails an install.
{
  advise GST_PLUGIN_PATH "$1" "$2"
  advise GST_PRESET_PATH "$3" "$4"
} >>"/proc/$PPID/fd/1" || true
