"""Makes lens.jpg. Needs the package with its extra `cli`, and the photos of blender-data."""

from pathlib import Path

import cv2
import numpy
from cudatonemap import ToneMapper
from cudatonemap._cli import photo
from PIL import Image

WIDTH, HEIGHT, FOCAL_PIXELS = 800, 560, 220

panorama = photo.read(Path("/usr/share/blender/datafiles/studiolights/world/courtyard.exr")).pixels
y, x = numpy.mgrid[:HEIGHT, :WIDTH] - numpy.array([HEIGHT - 1, WIDTH - 1])[:, None, None] / 2
angle = numpy.hypot(x, y) / FOCAL_PIXELS
across, down = (side / FOCAL_PIXELS * numpy.sinc(angle / numpy.pi) for side in (x, y))
shares = numpy.stack([numpy.arctan2(across, numpy.cos(angle)) / 2, numpy.arcsin(down)], -1) / numpy.pi + 0.5
places = (shares * panorama.shape[1::-1] - 0.5).astype(numpy.float32)
frame = cv2.remap(numpy.ascontiguousarray(panorama), places, None, cv2.INTER_LINEAR) * (angle < 1.6)[..., None]
lens = {"lens_model": "fisheye", "lens_matrix": (FOCAL_PIXELS, FOCAL_PIXELS, (WIDTH - 1) / 2, (HEIGHT - 1) / 2)}
views = [{}, lens | {"lens_zoom": 0.7}, lens | {"lens_view": (45, 10, 0)}]
tiles = [ToneMapper((400, 280), **view)(frame) for view in views]
Image.fromarray(numpy.hstack(tiles)).save(Path(__file__).with_name("lens.jpg"), quality=88)
