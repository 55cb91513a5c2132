// A camera at /dev/video0 for programs that the tests start. See mock_v4l2.cpp.
#pragma once

#include <string>
#include <vector>

#include "tests/support/camera/mock_v4l2.h"
#include "tests/support/machine.h"
#include "tests/support/video.h"

namespace test {

struct CameraDriver {
  int padding_bytes = 0;  // of each row
  bool is_jpeg = false;
  CameraFault fault = CameraFault::kNone;
};

class MockCamera {
 public:
  // `video` is YUY2, GRAY16_LE or grbg.
  MockCamera(const Video& video, const Picture& codes, const CameraDriver& driver);

  // `command` behind the NAME=VALUE words, for `env`, that give it this camera.
  std::vector<std::string> preloaded(std::vector<std::string> command) const;

  // What the camera sends, if it is MJPEG.
  std::string jpeg_path() const { return scratch_.path("frame.jpg"); }

 private:
  Scratch scratch_;
};

// A landscape, as a camera of this format records it. GRAY16_LE is thermal.
Picture camera_scene(const Video& video);

}  // namespace test
