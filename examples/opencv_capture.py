#!/usr/bin/python3
"""Read an HDR file into OpenCV as tone-mapped BGR frames. Usage: opencv_capture.py FILE"""

import sys

import cv2


def main(path: str) -> int:
    # The file is passed as a descriptor, because its name would be parsed as part of the pipeline.
    with open(path, "rb") as file:
        capture = cv2.VideoCapture(
            f"filesrc location=/dev/fd/{file.fileno()} ! decodebin ! cudatonemap"
            " ! video/x-raw,format=BGR ! appsink sync=false",
            cv2.CAP_GSTREAMER,
        )
        shapes = []
        while (frame := capture.read()[1]) is not None:
            shapes.append(frame.shape)
    if not shapes:
        print("No frame could be read. Is this OpenCV built with GStreamer?", file=sys.stderr)
        return 1
    print(f"{len(shapes)} frames of {shapes[0][1]}x{shapes[0][0]}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
