#include "tests/support/camera/mock_camera.h"

#include <linux/videodev2.h>

#include <cstring>
#include <map>
#include <stdexcept>

#include "tests/support/element/pipeline.h"
#include "tests/support/scenes.h"

namespace test {

MockCamera::MockCamera(const Video& video, const Picture& codes, const CameraDriver& driver) {
  const std::map<std::string, std::uint32_t> fourccs{
      {"YUY2", V4L2_PIX_FMT_YUYV}, {"GRAY16_LE", V4L2_PIX_FMT_Y16}, {"grbg", V4L2_PIX_FMT_SGRBG8}};
  const Layout layout = Layout::pitched(video, Layout(video).strides[0] + (driver.is_jpeg ? 0 : driver.padding_bytes));
  const Bytes bytes = pack(codes, video, layout);
  std::string frame(bytes.begin(), bytes.end());
  if (driver.is_jpeg) {
    Pipeline encoder("filesrc blocksize=" + std::to_string(frame.size()) + " location=" + scratch_.write("raw", frame) +
                     " ! " + video.caps() + " ! jpegenc ! filesink location=" + jpeg_path());
    if (!encoder.run()) throw std::runtime_error("The camera's frame could not be encoded");
    frame = read_file(jpeg_path());
  }
  const MockCameraHeader header{driver.is_jpeg ? V4L2_PIX_FMT_MJPEG : fourccs.at(video.format),
                                static_cast<std::uint32_t>(video.width),
                                static_cast<std::uint32_t>(video.height),
                                static_cast<std::uint32_t>(driver.is_jpeg ? 0 : layout.strides[0]),
                                static_cast<std::uint32_t>(frame.size()),
                                driver.fault};
  std::string file(kMockFrameOffset, '\0');
  std::memcpy(file.data(), &header, sizeof header);
  scratch_.write("device", file + frame);
}

std::vector<std::string> MockCamera::preloaded(std::vector<std::string> command) const {
  command.insert(command.begin(), {"LD_PRELOAD=" + build_path("tests/libmock-v4l2.so"),
                                   std::string(kMockCameraVariable) + "=" + scratch_.path("device")});
  return command;
}

Picture camera_scene(const Video& video) {
  const Image scene = landscape(video.width, video.height);
  if (video.is_bayer()) return recorded(dimmed(scene, 0.002), video, {{2, 1, 1.5}, 8});
  return video.format == "GRAY16_LE" ? thermal_scene(video.width, video.height, 7000, 7600) : video.encode(scene);
}

}  // namespace test
