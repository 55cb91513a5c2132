"""Tone maps, scales and cleans HDR video and camera frames, on an NVIDIA GPU or on the CPU."""

from ._mapper import ToneMapper, tonemap
from ._native import VERSION, DeviceError, DeviceImage

__version__ = VERSION
__all__ = ["DeviceError", "DeviceImage", "ToneMapper", "tonemap"]
