#!/usr/bin/env bash
# Makes before-after.jpg and methods.jpg. Needs the plugin, FFmpeg, ImageMagick, and the photos of blender-data.
set -euo pipefail
images=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# render PHOTO WHITE_NITS OUT PROPERTY...
# FFmpeg turns the photo into PQ, with 1.0 at the nits that give it a geometric mean of 20.
render() {
  [[ -f $1.raw ]] || ffmpeg -v error -i "/usr/share/blender/datafiles/studiolights/world/$1.exr" -f rawvideo \
    -vf "crop=1024:340:0:70,zscale=tin=linear:t=smpte2084:npl=$2,format=rgba64le" "$1.raw"
  gst-launch-1.0 -q filesrc location="$1.raw" ! rawvideoparse format=rgba64-le width=1024 height=340 \
    colorimetry=1:1:14:1 ! cudatonemap "${@:4}" ! video/x-raw,format=RGB ! pngenc ! filesink location="$3"
}

declare -A white_nits=([courtyard]=179 [forest]=136 [sunset]=67)
tiles=()
for method in none adaptive bt2390 bt2446a hable reinhard mobius linear equalize; do
  for photo in courtyard forest sunset; do
    render "$photo" "${white_nits[$photo]}" "$photo-$method.png" method="$method"
    tiles+=(-label "$method" "$photo-$method.png")
  done
done
montage "${tiles[@]}" -tile 3x -geometry 512x170+3+2 -pointsize 15 -quality 85 "$images/methods.jpg"
montage -label 'Plain conversion' courtyard-none.png -label 'cudatonemap method=adaptive' courtyard-adaptive.png \
  -crop 620x340+250+0 +repage -geometry +3+2 -pointsize 16 -quality 88 "$images/before-after.jpg"
