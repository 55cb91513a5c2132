"""Makes log.jpg. Needs the package with its extra `cli`, and the photos of blender-data."""

from pathlib import Path

import numpy
from cudatonemap import ToneMapper
from cudatonemap._cli import photo
from PIL import Image

REC709_TO_SGAMUT3_CINE = [[0.6457, 0.2591, 0.0952], [0.0875, 0.7597, 0.1528], [0.0370, 0.1293, 0.8337]]

scene = photo.read(Path("/usr/share/blender/datafiles/studiolights/world/sunset.exr")).pixels[110:380, 400:800]
light = numpy.maximum(0.5 * scene @ numpy.transpose(REC709_TO_SGAMUT3_CINE), 0)
codes = numpy.where(light < 0.01125, 95 + light * 6774.25, 420 + 261.5 * numpy.log10((light + 0.01) / 0.19))
s_log3 = numpy.rint(numpy.minimum(codes / 1023, 1) * 65535).astype(numpy.uint16)
mappers = [ToneMapper(), *(ToneMapper(camera_log="slog3-cine", exposure=stops) for stops in (0, 1))]
tiles = [mapper.to_frame(s_log3, "rgb24", "sRGB").to_ndarray() for mapper in mappers]
Image.fromarray(numpy.hstack(tiles)).save(Path(__file__).with_name("log.jpg"), quality=88)
