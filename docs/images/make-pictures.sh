#!/usr/bin/env bash
# Makes before-after.jpg and methods.jpg. Needs the plugin, ImageMagick, and the photos of blender-data.
set -euo pipefail
images=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

tiles=()
for method in none natural adaptive bt2390 bt2446a hable reinhard mobius linear equalize; do
  for photo in courtyard forest sunset; do
    gst-launch-1.0 -q filesrc location="/usr/share/blender/datafiles/studiolights/world/$photo.exr" ! exrfloatdec \
      ! cudatonemap method="$method" ! video/x-raw,format=RGB ! pngenc ! filesink location=whole.png
    convert whole.png -crop 1024x340+0+70 +repage "$photo-$method.png"
    tiles+=(-label "$method" "$photo-$method.png")
  done
done
style=(-font DejaVu-Sans -pointsize 15 -quality 86)
montage "${tiles[@]}" "${style[@]}" -tile 3x -geometry 512x170+3+2 "$images/methods.jpg"
montage -label 'Plain conversion' 'courtyard-none.png[620x340+250+0]' -label cudatonemap \
  'courtyard-adaptive.png[620x340+250+0]' "${style[@]}" -geometry +3+2 "$images/before-after.jpg"
