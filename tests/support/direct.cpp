#include "tests/support/direct.h"

#include <sstream>
#include <stdexcept>

#include "core/format/camera_log.h"
#include "core/plan/output_plan.h"
#include "cpu/engine.h"
#include "mapper/options/text.h"
#include "tests/reference/options.h"
#if TONEMAP_HAS_CUDA
#include "cuda/engine.h"
#include "cuda/runtime/resources.h"
#include "tests/support/gpu/device.h"
#endif

namespace test {
namespace {

using tonemap::Settings;
using tonemap::Transfer;

tonemap::VideoFormat format_of(const Video& video) {
  const reference::Encoding encoding = video.encoding();
  constexpr std::array kTransfers{Transfer::kGamma, Transfer::kSrgb,   Transfer::kPq,
                                  Transfer::kHlg,   Transfer::kLinear, Transfer::kCounts};
  Transfer transfer = encoding.is_mosaic ? Transfer::kLinear : kTransfers.at(static_cast<std::size_t>(encoding.curve));
  if (video.is_dolby) transfer = Transfer::kPq;  // whatever the base layer's
  const reference::Gamut& xy = encoding.gamut;
  const auto arrays = tonemap::array_formats();
  const auto of_array = std::ranges::find(arrays, video.format, &tonemap::PixelFormat::name);
  return {of_array != arrays.end() ? &*of_array : tonemap::find_pixel_format(video.format),
          {.transfer = transfer,
           .gamma = encoding.curve == reference::Curve::kLinear ? 1 : encoding.gamma,
           .primaries = {{xy[0], xy[1]}, {xy[2], xy[3]}, {xy[4], xy[5]}, {xy[6], xy[7]}},
           .kr = encoding.kr,
           .kb = encoding.kb,
           .full_range = encoding.full_range,
           .cosited_x = encoding.cosited_x,
           .cosited_y = encoding.cosited_y},
          video.is_dolby};
}

}  // namespace

void apply(const std::string& properties, Settings& settings) {
  tonemap::Options options;
  static_cast<Settings&>(options) = settings;
  std::istringstream words(properties);
  for (std::string word; words >> word;) {
    const std::string name = word.substr(0, word.find('='));
    tonemap::set_by_name(options, name, word.substr(name.size() + 1));
  }
  settings = static_cast<const Settings&>(options);
}

tonemap::StreamConfig config_of(const Video& input, const Video& output, int threads) {
  tonemap::StreamConfig config{input.width,     input.height,     format_of(input), format_of(output),
                               input.on_device, output.on_device, threads,          {output.width, output.height}};
  if (input.is_log) {
    tonemap::Colorimetry& colors = config.input.colorimetry;
    colors.transfer = Transfer::kCameraLog;
    colors.camera_log = &tonemap::camera_logs().back();
    colors.primaries = colors.camera_log->primaries;
  }
  return config;
}

tonemap::DolbyMetadata plain_dolby(const Video& input) {
  const tonemap::DolbyCurve curve{.piece_count = 2, .pivots = {0, 0.5, 1}};
  tonemap::DolbyMetadata metadata{
      .curves = {curve, curve, curve},
      .color = {.offset = {0, 0.5, 0.5},
                .to_signal = {{{1, 0, 1.4746}, {1, -0.1646, -0.5714}, {1, 1.8814, 0}}},
                .to_lms = {{{0.4408, 0.5353, 0.0239}, {0.1620, 0.7586, 0.0794}, {0, 0.0258, 0.9742}}}}};
  if (input.colorimetry == kHlg) {
    metadata.curves[1] = metadata.curves[2] = {.piece_count = 1, .has_mmr = true, .pivots = {0, 1}};
  }
  for (int component = 0; component < 3; ++component) {
    for (tonemap::DolbyPiece& piece : metadata.curves.at(component).pieces) {
      piece.coefficients.at(1 << component)[0] = 1;
    }
  }
  return metadata;
}

tonemap::Frame frame_at(std::uint8_t* bytes, const Layout& layout, bool on_device) {
  tonemap::Frame frame{.on_device = on_device};
  for (guint plane = 0; plane < layout.planes; ++plane) {
    frame.planes.at(plane) = bytes + layout.offsets.at(plane);
    frame.strides_bytes.at(plane) = layout.strides.at(plane);
  }
  return frame;
}

#if TONEMAP_HAS_CUDA
class Direct::DeviceFrames {
 public:
  static std::unique_ptr<tonemap::Engine> make_engine(const tonemap::StreamConfig& config) {
    return tonemap::cuda::make_engine(config);
  }
  void* stream() const { return stream_.get(); }

  std::uint8_t* upload(const Bytes& bytes, std::size_t pad) {
    copies_.at(pad) = tonemap::cuda::allocate_device<std::uint8_t>(bytes.size());
    copy(copies_.at(pad).get(), bytes.data(), bytes.size());
    return copies_.at(pad).get();
  }

  void copy(void* to, const void* from, std::size_t bytes) const {
    tonemap::cuda::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()), "copy a frame");
    tonemap::cuda::wait(stream_.get());
  }

 private:
  CurrentContext current_{Device::lasting().context()};
  tonemap::cuda::Stream stream_ = tonemap::cuda::make_stream();
  std::array<tonemap::cuda::DeviceMemory<std::uint8_t>, 2> copies_;
};
#else
class Direct::DeviceFrames {
 public:
  static std::unique_ptr<tonemap::Engine> make_engine(const tonemap::StreamConfig& /*config*/) { refuse(); }
  static void* stream() { refuse(); }
  static std::uint8_t* upload(const Bytes& /*bytes*/, std::size_t /*pad*/) { refuse(); }
  static void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) { refuse(); }

 private:
  [[noreturn]] static void refuse() { throw std::runtime_error("This build has no CUDA engine"); }
};
#endif

Direct::Direct(const std::string& properties, const Video& input, const Video& output, const Tweak& tweak)
    : input_(input),
      output_(output),
      job_{.interlaced = input.interlaced, .restart = true, .elapsed_seconds = 1.0 / input.fps} {
  set(properties);
  const reference::Options options("n-threads=0 " + properties);
  tonemap::StreamConfig config = config_of(input, output, static_cast<int>(options.number("n-threads")));
  if (tweak) tweak(config);
  if (options.text("backend") == "cuda") device_ = std::make_unique<DeviceFrames>();
  engine_ = device_ ? DeviceFrames::make_engine(config) : tonemap::cpu::make_engine(config);
}

Direct::~Direct() = default;

// NOLINTBEGIN(readability-static-accessed-through-instance): they are static only without CUDA
void Direct::process(Bytes& input, const Layout& input_layout, Bytes& output, const Layout& output_layout) {
  std::uint8_t* written = output_.on_device ? device_->upload(output, 1) : output.data();
  std::uint8_t* read = &input == &output ? written : input.data();
  if (input_.on_device && &input != &output) read = device_->upload(input, 0);
  job_.input = frame_at(read, input_layout, input_.on_device);
  job_.output = frame_at(written, output_layout, output_.on_device);
  job_.input.stream = job_.output.stream = device_ ? device_->stream() : nullptr;
  Settings settings = settings_;
  settings.target_peak_nits =
      tonemap::signal_peak_nits(settings, format_of(input_).colorimetry, format_of(output_).colorimetry);
  engine_->process(job_, settings);
  job_.restart = false;
  job_.elapsed_seconds = 1.0 / input_.fps;
  if (output_.on_device) device_->copy(output.data(), written, output.size());
  for (tonemap::Report report; engine_->take_report(report, true);) reports_.push_back(report);
}
// NOLINTEND(readability-static-accessed-through-instance)

Picture Direct::process(const Picture& codes) {
  const Layout input_layout(input_);
  const Layout output_layout(output_);
  Bytes input = pack(codes, input_, input_layout);
  Bytes output(output_layout.size_bytes, Layout::kGuardByte);
  process(input, input_layout, output, output_layout);
  return unpack(output, output_, output_layout);
}

}  // namespace test
