// Random formats, sizes, strides, colorimetries and settings against the reference, with guard bytes around each plane.
// TONEMAP_RANDOM_CASES sets how many, and TONEMAP_RANDOM_SEED the first seed.
#include <random>

#include "core/format/pixel_format.h"
#include "core/support/portable.h"
#include "tests/support/backends.h"
#if TONEMAP_HAS_CUDA
#include "tests/support/device.h"
#endif

namespace test {
namespace {

using tonemap::Family;
using tonemap::PixelFormat;

TEST_BOTH_BACKENDS(Random);

int from_environment(const char* name, int otherwise) {
  return g_getenv(name) != nullptr ? std::stoi(g_getenv(name)) : otherwise;
}

class Case {
 public:
  explicit Case(unsigned seed) : seed_(seed), random_(seed) {
    // Often the shape that the GPU's fast path takes.
    const bool tidy = one_in(3);
    input = {.width = tidy ? 8 * between(1, 20) : between(1, 150), .height = between(1, 70), .interlaced = one_in(6)};
    if (one_in(12)) input.width += 8 * between(60, 140);
    if (tidy || input.interlaced) input.height = tonemap::round_up(input.height, 4);
    output = input;
    choose_format(input, false, tidy);
    choose_format(output, true, tidy);
    choose_properties();
  }

  Picture frame() const {
    if (input.encoding().curve == reference::Curve::kCounts) {
      return thermal_scene(input.width, input.height, 3000, 3100 + (seed_ % 9 * 500));
    }
    Picture codes = input.encode(
        with_noise(dimmed(landscape(input.width, input.height, seed_), 0.05 * (1 + (seed_ % 40))), 0.03, seed_));
    codes[3].each([&](int x, int y) { codes[3].at(x, y) *= (x + y) % 3 == 0 ? 0 : 1; });
    return codes;
  }

  // Device frames have aligned samples, and never run backwards.
  Layout layout(const Video& video, bool on_device) {
    return Layout(video, on_device ? 4 * between(1, 16) : between(1, 40), !on_device && one_in(5));
  }

  bool one_in(int count) { return between(1, count) == 1; }

  Video input;
  Video output;
  std::string properties;

 private:
  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  void choose_format(Video& video, bool is_output, bool tidy) {
    const PixelFormat* format = nullptr;
    while (format == nullptr || (is_output && !format->is_writable()) || (tidy && format->chroma_shift_y == 0)) {
      format = &tonemap::pixel_formats()[random_() % tonemap::pixel_formats().size()];
    }
    video.format = format->name;
    video.chroma_site = pick({"jpeg", "mpeg2", "dv"});
    const bool may_be_hdr = !is_output && format->depth_bits > 8;
    if (format->family == Family::kGray) {
      video.colorimetry = may_be_hdr ? "" : pick({"bt709", kFullRange709});
    } else if (format->family == Family::kRgb) {
      video.colorimetry = may_be_hdr && one_in(2) ? pick({kPqRgb, "1:1:15:7"}) : pick({"sRGB", kVideoRgb, "2:1:5:1"});
    } else {
      video.colorimetry = may_be_hdr && !one_in(4) ? pick({kPq, kHlg, "1:6:14:7", "2:6:14:11"})
                                                   : pick({"bt709", "bt601", "1:4:7:1", "bt2020-10"});
    }
    if (format->is_float()) video.colorimetry = pick({kLinearRgb, "1:1:1:7"});
  }

  void maybe(const std::string& name, const std::vector<std::string>& values) {
    if (one_in(4)) properties += " " + name + "=" + pick(values);
  }

  void choose_properties() {
    properties = "method=" + pick(one_in(3) ? std::vector<std::string>{"auto", "adaptive"} : method_names());
    maybe("bins", {"2", "100", "4096"});
    maybe("reference-white", {"100", "300"});
    maybe("source-peak", {"400", "4000"});
    maybe("strength", {"0", "0.5"});
    maybe("max-gain", {"1", "10"});
    maybe("local-contrast", {"0", "1.7"});
    maybe("palette", {"black-hot"});
    maybe("range-max", {"5000"});
    maybe("blur", {"0.4", "1.5", "5"});
    // Under `equalize` a sample may take the next step while its neighbour does not, so their difference has no bound.
    const bool has_steps = properties.starts_with("method=equalize");
    maybe("sharpen", {has_steps ? "0" : "0.3", has_steps ? "0" : "1"});
    maybe("sharpen-radius", {"0.5", "3"});
    maybe("sharpen-threshold", {"5"});
    maybe("border", {"wrap", "mirror", "constant", "none"});
    maybe("border-value", {"0.5", "1"});
    maybe("exposure", {"-1.5", "0.7"});
    maybe("saturation", {"0", "1.4"});
    maybe("temperature", {"-0.6", "0.4"});
    maybe("tint", {"0.5"});
    maybe("view", {"split", has_steps ? "picture" : "gradient"});
    maybe("metering-region",
          {"<" + std::to_string(input.width / 3) + "," + std::to_string(input.height / 5) + ",77,33>"});
  }

  unsigned seed_;
  std::mt19937 random_;
};

// Puts frames in system memory or, on a GPU, in CUDA memory.
class Memory {
 public:
#if TONEMAP_HAS_CUDA
  explicit Memory(bool gpu) : device_(gpu ? std::make_unique<Device>() : nullptr) {}
  GstContext* context() const { return device_ ? device_->shared() : nullptr; }
#else
  explicit Memory(bool /*gpu*/) {}
  static GstContext* context() { return nullptr; }
#endif

  Buffer hold(const Bytes& bytes, const Video& video, const Layout& layout, [[maybe_unused]] bool on_device) const {
    Buffer buffer(gst_buffer_new_memdup(bytes.data(), bytes.size()));
#if TONEMAP_HAS_CUDA
    if (on_device) buffer = device_->upload(bytes);
#endif
    add_video_meta(buffer.get(), video, layout);
    return buffer;
  }

#if TONEMAP_HAS_CUDA
 private:
  std::unique_ptr<Device> device_;
#endif
};

TEST_P(Random, CasesMatchTheReferenceAndKeepToTheirPlanes) {
  const bool gpu = GetParam() == "cuda";
  const Memory memory(gpu);
  const int first_seed = from_environment("TONEMAP_RANDOM_SEED", 1);
  for (int seed = first_seed; seed < first_seed + from_environment("TONEMAP_RANDOM_CASES", 300); ++seed) {
    Case drawn(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + drawn.properties + "\n" + drawn.input.caps() + "\n" +
                 drawn.output.caps());
    const bool input_on_device = !drawn.one_in(3) && gpu;
    const bool output_on_device = !drawn.one_in(3) && gpu;
    const Layout input_layout = drawn.layout(drawn.input, input_on_device);
    const Layout output_layout = drawn.layout(drawn.output, output_on_device);
    const Picture codes = drawn.frame();
    const Buffer input =
        memory.hold(pack(codes, drawn.input, input_layout), drawn.input, input_layout, input_on_device);
    const Buffer output =
        memory.hold(Bytes(output_layout.size_bytes, Layout::kGuardByte), drawn.output, output_layout, output_on_device);

    Rig rig(with(drawn.properties), drawn.input, drawn.output, memory.context());
    ASSERT_EQ(rig.transform_into(input.get(), output.get()), GST_FLOW_OK) << testing::PrintToString(rig.log().errors());
    const Bytes written = bytes_of(output.get());
    EXPECT_EQ(damaged_guard_bytes(written, drawn.output, output_layout), 0);
    EXPECT_TRUE(matches(unpack(written, drawn.output, output_layout),
                        expected(codes, drawn.input, drawn.output, drawn.properties), drawn.output));
  }
}

}  // namespace
}  // namespace test
