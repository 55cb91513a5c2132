#!/usr/bin/python3
"""Serve a test picture over RTSP on the loopback interface while a command runs with its URL as last argument."""

import subprocess
import sys
import threading

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
camera = GstRtspServer.RTSPMediaFactory()
camera.set_launch("videotestsrc is-live=true ! x264enc tune=zerolatency ! rtph264pay name=pay0")
camera.set_protocols(camera.get_protocols().TCP)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service="0")
server.get_mount_points().add_factory("/camera", camera)
server.attach(None)
threading.Thread(target=GLib.MainLoop().run, daemon=True).start()
sys.exit(subprocess.call([*sys.argv[1:], f"rtsp://127.0.0.1:{server.get_bound_port()}/camera"]))
