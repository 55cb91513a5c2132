// An engine, called directly: no element, pad or buffer lies between it and the test.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/engine.h"
#include "core/format/dolby.h"
#include "tests/support/buffers.h"

namespace test {

// "name=value name=value", as the element's properties have them.
void apply(const std::string& properties, tonemap::Settings& settings);

tonemap::StreamConfig config_of(const Video& input, const Video& output, int threads = 0);
tonemap::Frame frame_at(std::uint8_t* bytes, const Layout& layout, bool on_device);

// Curves that change nothing, and matrices that read the samples as BT.2020 Y'CbCr, so that the photo stays one.
// Over HLG they have the form of profile 8.4, with one piece of MMR for each chroma.
tonemap::DolbyMetadata plain_dolby(const Video& input);

class Direct {
 public:
  using Tweak = std::function<void(tonemap::StreamConfig&)>;

  // `properties` have to name the backend.
  Direct(const std::string& properties, const Video& input, const Video& output, const Tweak& tweak = {});
  Direct(const Direct&) = delete;
  Direct& operator=(const Direct&) = delete;
  ~Direct();

  void set(const std::string& properties) { apply(properties, settings_); }

  tonemap::Settings& settings() { return settings_; }
  tonemap::Engine& engine() { return *engine_; }

  // For input that `is_dolby`. It has to outlast the frames.
  void set(const tonemap::DolbyMetadata& metadata) { job_.dolby = &metadata; }

  // As after a seek.
  void restart() { job_.restart = true; }

  // The next frame comes one frame later.
  void lose_frame() { job_.elapsed_seconds += 1.0 / input_.fps; }

  // A pad whose video is `on_device` gets a copy of its bytes there.
  void process(Bytes& input, const Layout& input_layout, Bytes& output, const Layout& output_layout);

  Picture process(const Picture& codes);
  Picture process(const Image& nits) { return process(input_.encode(nits)); }

  // One for each frame so far, given post-messages.
  const std::vector<tonemap::Report>& reports() const { return reports_; }

 private:
  class DeviceFrames;

  Video input_;
  Video output_;
  tonemap::Settings settings_;
  tonemap::FrameJob job_;
  std::unique_ptr<DeviceFrames> device_;
  std::unique_ptr<tonemap::Engine> engine_;
  std::vector<tonemap::Report> reports_;
};

}  // namespace test
