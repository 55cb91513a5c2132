// The file behind a mock V4L2 camera: this header, and then at kMockFrameOffset the frame that the camera shows.
#pragma once

#include <cstdint>

namespace test {

// The environment variable that holds the file's path.
inline constexpr const char* kMockCameraVariable = "TONEMAP_MOCK_CAMERA";
inline constexpr std::uint32_t kMockFrameOffset = 65536;  // a multiple of any page size

enum class CameraFault : std::uint8_t {
  kNone,
  kShortFrame,  // the driver delivers a little less than a frame
  kLostFrames,  // it skips some frames, and marks one as corrupt
};

struct MockCameraHeader {
  std::uint32_t fourcc;
  std::uint32_t width;
  std::uint32_t height;
  std::uint32_t stride_bytes;
  std::uint32_t frame_bytes;
  CameraFault fault;  // of the third frame
};

}  // namespace test
