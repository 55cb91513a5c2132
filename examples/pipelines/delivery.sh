# shellcheck shell=bash disable=SC2034
# Parts of a pipeline that makes a file which every player takes. Files are passed as descriptors, because gst-launch
# would parse their names.

# H.264 needs even sides.
even_sides='width=[2,16384,2],height=[2,16384,2]'

# Sets `streams` to a description of the file $1, and `sound` to a branch from the element named `source` to the one
# named `mux`. A muxer would wait for ever for sound that the file does not have.
inspect_file() {
  streams=$(LC_ALL=C gst-discoverer-1.0 -v file:///dev/fd/3 3<"$1" 2>&1) || true
  sound=()
  if grep -qE '^ *audio( #[0-9]+)?: ' <<<"$streams"; then
    sound=(source. '!' "$2" '!' queue max-size-time=0 max-size-buffers=0 '!' decodebin '!' audioconvert '!' audioresample
      '!' avenc_aac bitrate=192000 '!' queue max-size-time=0 max-size-buffers=0 '!' mux.)
  fi
}

# gst-launch-1.0, showing only progress, warnings and the first error.
# That error stops it, because in GStreamer 1.22 it waits for ever if the error comes before its main loop runs.
launch() {
  local messages
  exec {messages}< <(LC_MESSAGES=C exec gst-launch-1.0 "$@" 2>&1)
  local launcher=$!
  sed -un 's/^progress *(.*): /Done: /p; /^WARNING/p; /^ERROR/{p; q1}' <&"$messages" || kill "$launcher" 2>/dev/null || true
  exec {messages}<&-
  wait "$launcher" || return 1
}
