// Plays many frames through random property changes, seeks and renegotiation, and checks that no frame and no memory
// is lost. Usage: tonemap-soak cpu|cuda [FRAMES]
#include <iostream>
#include <random>

#include "tests/support/element/mischief.h"
#include "tests/support/element/rig.h"
#include "tests/support/machine.h"
#include "tests/support/scenes.h"
#if TONEMAP_HAS_CUDA
#include "tests/support/gpu/device.h"
#endif

namespace test {
namespace {

constexpr std::int64_t kAllowedGrowthBytes = 2'000'000;

struct Usage {
  std::int64_t host_bytes = 0;
  std::int64_t device_bytes = 0;
};

class Soak {
 public:
  explicit Soak(bool gpu) {
    const Video usual{.width = gpu ? 1920 : 64, .height = gpu ? 1080 : 36, .on_device = gpu};
    inputs_ = {usual.as("P010_10LE", kPq), usual.as("I420_10LE", kHlg), usual.as("NV12"), usual.as("YUY2", "bt601")};
    GstContext* context = nullptr;
    for (const Video& input : inputs_) {
      codes_.push_back(input.encode(landscape(input.width, input.height, codes_.size())));
    }
#if TONEMAP_HAS_CUDA
    if (gpu) device_ = std::make_unique<Device>();
    if (gpu) context = device_->shared();
    for (std::size_t index = 0; gpu && index < inputs_.size(); ++index) {
      frames_.push_back(device_frame(device_->pool(inputs_[index], true), codes_[index], inputs_[index]));
    }
#endif
    for (std::size_t index = frames_.size(); index < inputs_.size(); ++index) {
      frames_.push_back(to_buffer(codes_[index], inputs_[index]));
    }
    rig_ = std::make_unique<Rig>(gpu ? "backend=cuda" : "backend=cpu", inputs_[0], Video{}, context);
  }

  // Returns the frames that came out.
  std::int64_t play(std::int64_t frames) {
    std::int64_t received = 0;
    for (std::int64_t frame = 0; frame < frames; ++frame) {
      if (random_() % 20 == 0) mischief_.change_a_property(rig_->element());
      if (random_() % 500 == 0) rig_->flush();
      if (random_() % 2000 == 0) choose_input(random_() % inputs_.size());
      received += push() ? 1 : 0;
    }
    return received;
  }

  // With a new engine for the same caps and properties each time, so that two readings can be compared.
  Usage settled_usage() {
    rig_->set("hdr-only=false view=picture palette=gray lut-file= input-colorimetry= post-messages=false");
    rig_->set(
        "denoise=0 destripe=false vignetting=<> blur=0 sharpen=0 crop=<> video-direction=identity lens-model=none");
    for (const std::size_t index : {2, 0}) {
      choose_input(index);
      push();
    }
    Usage usage{heap_bytes()};
#if TONEMAP_HAS_CUDA
    if (device_) usage.device_bytes = device_->used_bytes();
#endif
    return usage;
  }

  std::size_t errors() const { return rig_->log().errors().size(); }

 private:
  void choose_input(std::size_t index) {
    current_ = index;
    rig_->renegotiate(inputs_[index], {});
  }

  bool push() {
    rig_->log().take_stats();
    return rig_->push(Buffer(gst_buffer_copy(frames_[current_].get()))) != nullptr;
  }

  Scratch scratch_;
  Mischief mischief_{scratch_.write("a.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")};
  std::mt19937 random_{1};
#if TONEMAP_HAS_CUDA
  std::unique_ptr<Device> device_;
#endif
  std::vector<Video> inputs_;
  std::vector<Picture> codes_;
  std::vector<Buffer> frames_;
  std::size_t current_ = 0;
  std::unique_ptr<Rig> rig_;
};

}  // namespace
}  // namespace test

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("Usage: tonemap-soak cpu|cuda [FRAMES]");
  test::start_gstreamer();
  const bool gpu = std::string(argv[1]) == "cuda";
  if (gpu && !test::has_gpu()) throw std::runtime_error("There is no GPU");
  const std::int64_t frames = argc > 2 ? std::stoll(argv[2]) : 1'000'000;
  test::Soak soak(gpu);
  constexpr int kParts = 10;
  std::int64_t received = 0;
  test::Usage warm;
  for (int part = 1; part <= kParts; ++part) {
    received += soak.play((frames * part / kParts) - (frames * (part - 1) / kParts));
    if (part == 1) warm = soak.settled_usage();
    std::cerr << received << " frames\n";
  }
  const test::Usage last = soak.settled_usage();
  const test::Usage growth{last.host_bytes - warm.host_bytes, last.device_bytes - warm.device_bytes};
  std::cout << frames << " frames in, " << received << " out, " << soak.errors() << " errors; host memory grew by "
            << growth.host_bytes << " bytes and device memory by " << growth.device_bytes << "\n";
  return received == frames && soak.errors() == 0 &&
                 std::max(growth.host_bytes, growth.device_bytes) <= test::kAllowedGrowthBytes
             ? 0
             : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << "\n";
  return 1;
}
