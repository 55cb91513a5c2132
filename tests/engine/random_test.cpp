// Random formats, sizes, crops, turns, strides, colorimetries and settings against the reference, with guard bytes
// around each plane.
// TONEMAP_RANDOM_CASES sets how many, and TONEMAP_RANDOM_SEED the first seed.
#include <random>

#include "core/base/portable.h"
#include "core/format/pixel_format.h"
#include "core/settings/framing.h"
#include "tests/support/backends.h"

namespace test::random_test {
namespace {

using tonemap::Family;
using tonemap::PixelFormat;

TEST_BOTH_ENGINES(Random);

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
    choose_front_end(!tidy && !input.interlaced && one_in(5));
    if (one_in(3)) choose_geometry(tidy);
    if (one_in(3)) choose_cleaning();
  }

  Picture frame() const {
    if (input.is_bayer() || is_light_sensor_) {
      return recorded(dimmed(landscape(input.width, input.height, seed_), 1e-3 * (1 + (seed_ % 5))), input,
                      {{1.8, 1, 1.4}, 10});
    }
    if (input.encoding().curve == reference::Curve::kCounts) {
      const double scale = input.encoding().bits == 10 ? 0.09 : 1;
      Picture counts = thermal_scene(input.width, input.height, 3000 * scale, (3100 + (seed_ % 9 * 500)) * scale);
      // Some have a flame.
      for (int x = 0; seed_ % 3 == 0 && x < input.width; ++x) counts[0].at(x, 0) = std::round((10000 + x) * scale);
      return counts;
    }
    Picture codes = input.encode(
        with_noise(dimmed(landscape(input.width, input.height, seed_), 0.05 * (1 + (seed_ % 40))), 0.03, seed_));
    codes[3].each([&](int x, int y) { codes[3].at(x, y) *= (x + y) % 3 == 0 ? 0 : 1; });
    return codes;
  }

  // Device frames have aligned samples, and never run backwards.
  Layout layout(const Video& video) {
    return Layout(video, video.on_device ? 4 * between(1, 16) : between(1, 40), !video.on_device && one_in(5));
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
    if (is_output && format->depth_bits > 8 && format->family != Family::kGray && one_in(2)) {
      video.colorimetry = format->family == Family::kRgb ? pick({kPqRgb, "1:1:15:7"}) : pick({kPq, kHlg, "2:6:14:11"});
    }
    if (format->is_float()) video.colorimetry = pick({kLinearRgb, "1:1:1:7"});
  }

  void maybe(const std::string& name, const std::vector<std::string>& values) {
    if (one_in(4)) properties += " " + name + "=" + pick(values);
  }

  // The reference estimates neither black nor gains, nor what a sensor is.
  void choose_front_end(bool mosaic) {
    if (mosaic) input = input.as(tonemap::bayer_formats()[random_() % tonemap::bayer_formats().size()].name, "");
    const reference::Encoding encoding = input.encoding();
    properties += " white-balance=manual";
    maybe("channel-gains", {"<1.8,1,1.4>", "<0.7,1.1,3>"});
    maybe("color-matrix", {"<1.6,-0.4,-0.2,-0.3,1.5,-0.2,0,-0.5,1.5>"});
    if (encoding.bits == 0) maybe("white-level", {"0.3", "5"});
    if (encoding.curve != reference::Curve::kCounts) return;
    is_light_sensor_ = mosaic || one_in(2);
    if (!is_light_sensor_) {
      properties += " sensor=thermal";
      return;
    }
    const int top = (1 << encoding.bits) - 1;
    properties += " black-level=" + pick({"0", "10"}) + " white-level=" + std::to_string(one_in(2) ? top : top * 3 / 4);
    if (one_in(3)) {
      properties += " decompand=<<" + std::to_string(top / 4) + "," + std::to_string(top / 4) + ">,<" +
                    std::to_string(top) + "," + std::to_string(4 * top) + ">> white-level=" + std::to_string(4 * top);
    }
  }

  void choose_geometry(bool tidy) {
    // An interlaced picture ends on whole chroma rows of both fields.
    const int row_block = input.interlaced ? 4 : 1;
    reference::Region crop{0, 0, input.width, input.height};
    if (one_in(2)) {
      crop.x = between(0, input.width - 1);
      crop.y = between(0, input.height - row_block);
      crop.width = between(1, input.width - crop.x);
      crop.height =
          (row_block * between(tonemap::ceil_div(crop.y + row_block, row_block), input.height / row_block)) - crop.y;
      properties += " crop=" + tonemap::text_of(tonemap::Rect{crop.x, crop.y, crop.width, crop.height});
    }
    // matches_reference() filters the finished steps of `equalize`, which must then have no bars and keep their chroma.
    const bool is_plain =
        properties.starts_with("method=equalize") &&
        (properties.find("sharpen=") != std::string::npos || properties.find("gradient") != std::string::npos);
    if (is_plain || one_in(3)) properties += " add-borders=false";
    if (!is_plain && one_in(2)) {
      const std::string direction =
          input.interlaced || one_in(2) ? pick({"180", "horiz", "vert"}) : pick({"90r", "90l", "ul-lr", "ur-ll"});
      properties += " video-direction=" + direction;
      if (direction.starts_with("9") || direction.starts_with("u")) std::swap(crop.width, crop.height);
    }
    output.width = one_in(3) ? crop.width : between(1, one_in(2) ? crop.width : 160);
    output.height = tonemap::round_up(one_in(3) ? crop.height : between(1, one_in(2) ? crop.height : 100), row_block);
    if (tidy && one_in(2)) {
      output = output.sized(tonemap::round_up(output.width, 8), tonemap::round_up(output.height, 8));
    }
    if (seed_ % 2 == 0) properties += " fill-color=<0.45,0.2,0.9>";
  }

  void choose_cleaning() {
    if (one_in(2)) properties += " denoise=" + pick({"0.3", "1", "2"});
    if (one_in(2)) properties += " defective-pixels=true adaptation-time=0";
    if (one_in(2)) properties += " destripe=true";
    if (one_in(2)) properties += " vignetting=" + pick({"<1.7>", "<2,1.2,0.8>"});
  }

  void choose_properties() {
    properties = "method=" + pick(one_in(3) ? std::vector<std::string>{"auto", "adaptive"} : method_names());
    maybe("bins", {"2", "100", "4096"});
    maybe("reference-white", {"100", "300"});
    maybe("source-peak", {"400", "4000"});
    maybe("target-peak", {"150", "600", "10000"});
    maybe("strength", {"0", "0.5"});
    maybe("max-gain", {"1", "10"});
    maybe("local-contrast", {"0", "1.7"});
    maybe("palette", {"black-hot"});
    maybe("range-min", {"250", "3050", "0"});
    maybe("range-max", {"5000"});
    maybe("dehaze", {"0.5", "1"});
    maybe("blur", {"0.4", "1.5", "5"});
    maybe("sharpen", {"0.3", "1"});
    maybe("sharpen-radius", {"0.5", "3"});
    maybe("sharpen-threshold", {"5"});
    maybe("border", {"wrap", "mirror", "constant", "none"});
    maybe("border-value", {"0.5", "1"});
    maybe("exposure", {"-1.5", "0.7"});
    maybe("saturation", {"0", "1.4"});
    maybe("temperature", {"-0.6", "0.4"});
    maybe("tint", {"0.5"});
    maybe("view", {"split", "gradient"});
    maybe("metering-region",
          {"<" + std::to_string(input.width / 3) + "," + std::to_string(input.height / 5) + ",77,33>"});
  }

  bool is_light_sensor_ = false;
  unsigned seed_;
  std::mt19937 random_;
};

void check_case(int seed, const std::string& backend) {
  const bool gpu = backend == "cuda";
  Case drawn(seed);
  SCOPED_TRACE("seed " + std::to_string(seed) + ": " + drawn.properties + "\n" + drawn.input.caps() + "\n" +
               drawn.output.caps());
  drawn.input.on_device = !drawn.one_in(3) && gpu;
  drawn.output.on_device = !drawn.one_in(3) && gpu;
  const Layout input_layout = drawn.layout(drawn.input);
  const Layout output_layout = drawn.layout(drawn.output);
  const std::string properties = "backend=" + backend + " dither=false " + drawn.properties;
  const Picture codes = drawn.frame();
  Bytes input = pack(codes, drawn.input, input_layout);
  Bytes written(output_layout.size_bytes, Layout::kGuardByte);
  Direct(properties, drawn.input, drawn.output).process(input, input_layout, written, output_layout);
  EXPECT_EQ(damaged_guard_bytes(written, drawn.output, output_layout), 0);
  EXPECT_TRUE(
      matches_reference(unpack(written, drawn.output, output_layout), codes, drawn.input, drawn.output, properties));
}

TEST_P(Random, CasesMatchTheReferenceAndKeepToTheirPlanes) {
  const int first_seed = from_environment("TONEMAP_RANDOM_SEED", 1);
  for (int seed = first_seed; seed < first_seed + from_environment("TONEMAP_RANDOM_CASES", 300); ++seed) {
    check_case(seed, GetParam());
  }
}

TEST_P(Random, DelicateCasesMatchTheReference) {
  for (const int seed : {
           10252,
           13940,  // the scene's peak is all but that of the HDR output
           1044,
           6231,  // a flame in 10-bit counts
           2415,
           2609,   // a sample lies on the edge of a bin of the histogram, or of the table of detail
           11442,  // two pixels that share their chroma lie near edges of the bins of `equalize`
           3390,
           12800,  // a code lies halfway between two nodes of the table of noise
           15416,  // dehaze puts a corner into the curve, between two of its nodes
           10754, 11914, 15833, 17396, 17652,
           19357,  // scaled R'G'B' with alpha rings above the white of limited range
           423,   5159,  42395,
           50632,  // the steps of `equalize` are scaled, and ring, before they are sharpened
           35454, 51329,
           54671,  // scaled `equalize` with alpha rings beyond every code of limited range, and is then sharpened
           14063,  // the gradient of steps that are made after scaling
           8333,
           14299,  // scaled SDR has a channel that is all but black in PQ
           16032,
           20405,  // a scaled code lies on the edge of a bin of `equalize`
           5234,  14515,
           18752,  // a destriped or denoised code lies within 0.0001 of halfway between two
       }) {
    check_case(seed, GetParam());
  }
}

}  // namespace
}  // namespace test::random_test
