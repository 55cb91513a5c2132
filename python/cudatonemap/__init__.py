"""Tone maps, scales and cleans HDR video and camera frames, on an NVIDIA GPU or on the CPU."""

from ._batch import map_batch
from ._mapper import ToneMapper, tonemap
from ._native import VERSION, DeviceError, DeviceImage
from ._properties import Properties, Property, properties

__version__ = VERSION
__all__ = ["DeviceError", "DeviceImage", "Properties", "Property", "ToneMapper", "map_batch", "properties", "tonemap"]
