// The functions of cudatonemap.h. Each catches every exception.
#include <algorithm>
#include <new>
#include <string>

#include "lib/cudatonemap.h"
#include "lib/statistics.h"
#include "lib/tags.h"
#include "lib/thread_text.h"
#include "mapper/options/presets.h"
#include "mapper/options/text.h"

struct CudaTonemapMapper {
  tonemap::SharedMapper mapper;
  tonemap::ForkSafeMutex statistics_mutex;
  std::unique_ptr<tonemap::lib::Statistics> statistics;  // holds the arrays that the caller was last given
};

namespace tonemap::lib {
namespace {

static_assert(static_cast<int>(Direction::kAntiTransposed) == CUDATONEMAP_ANTI_TRANSPOSE);

constexpr const char* kNoMemory = "Out of host memory";

const ThreadText kLastError;
const ThreadText kLastValue;
const ThreadText kLastWarning;

CudaTonemapStatus fail(CudaTonemapStatus status, const char* message) {
  kLastError.set(message);
  return status;
}

CudaTonemapStatus status_of(const auto& call) {
  try {
    call();
    return CUDATONEMAP_OK;
  } catch (const DeviceError& cause) {
    return fail(CUDATONEMAP_ERROR_DEVICE, cause.what());
  } catch (const NoStatistics& cause) {
    return fail(CUDATONEMAP_ERROR_NO_STATS, cause.what());
  } catch (const std::bad_alloc&) {
    return fail(CUDATONEMAP_ERROR_MEMORY, kNoMemory);
  } catch (const std::exception& cause) {
    return fail(CUDATONEMAP_ERROR_ARGUMENT, cause.what());
  }
}

template <class Value>
Value* required(Value* pointer, const char* name) {
  if (pointer == nullptr) throw std::runtime_error(std::string("The ") + name + " is null");
  return pointer;
}

SharedMapper& mapper_of(CudaTonemapMapper* handle) { return required(handle, "mapper")->mapper; }

// Only one version of each struct has been released.
template <class Struct>
Struct& versioned(Struct* pointer, const char* name) {
  if (required(pointer, name)->struct_size == sizeof(Struct)) return *pointer;
  throw std::runtime_error(std::string("The struct_size of the ") + name + " is " +
                           std::to_string(pointer->struct_size) + ", but this library knows only " +
                           std::to_string(sizeof(Struct)));
}

std::string_view optional_text(const char* text) { return text != nullptr ? text : ""; }

// A kernel that touched host memory would ruin the caller's CUDA context, so both ends of each plane are checked.
int checked_device_id(const Image& image, const char* role) {
  const std::optional<int> id = device_holding(image.frame.planes[0]);
  for (int plane = 0; plane < image.pixels().plane_count(); ++plane) {
    const ByteRange bytes = bytes_of(image, plane);
    if (!id || device_holding(bytes.begin) != id || device_holding(bytes.end - 1) != id) {
      throw std::runtime_error("Plane " + std::to_string(plane) + " of the " + role +
                               " is marked as CUDA memory, but does not lie in the memory of one CUDA device");
    }
  }
  return id.value_or(0);
}

Image image_of(const CudaTonemapFrame& frame, const char* role, void* stream) {
  if (frame.memory != CUDATONEMAP_MEMORY_HOST && frame.memory != CUDATONEMAP_MEMORY_CUDA) {
    throw std::runtime_error(std::string("The ") + role + "'s memory is no CudaTonemapMemory");
  }
  Image image{{.format = format_named(required(frame.format, "format")),
               .colors = colors_named(optional_text(frame.colorimetry)),
               .siting = siting_named(optional_text(frame.chroma_site)),
               .size = {frame.width, frame.height},
               .pixel_aspect = frame.pixel_aspect}};
  for (int plane = 0; plane < image.pixels().plane_count(); ++plane) {
    image.frame.planes.at(plane) = static_cast<std::uint8_t*>(frame.planes[plane]);
    image.frame.strides_bytes.at(plane) = frame.strides[plane];
  }
  if (frame.memory == CUDATONEMAP_MEMORY_HOST) return image;
  image.on_device = true;
  image.frame.stream = stream != nullptr ? stream : legacy_stream();
  check_layout(image, role);
  image.device_id = checked_device_id(image, role);
  return image;
}

Direction orientation_of(const CudaTonemapFrame& frame) {
  if (frame.orientation < CUDATONEMAP_UPRIGHT || frame.orientation > CUDATONEMAP_ANTI_TRANSPOSE) {
    throw std::runtime_error("The input's orientation is no CudaTonemapOrientation");
  }
  return static_cast<Direction>(frame.orientation);
}

FrameFacts facts_of(const CudaTonemapFrame& frame) {
  if (frame.dolby_rpu_bytes == 0) return {frame.time_seconds};
  return {frame.time_seconds, {required(frame.dolby_rpu, "dolby_rpu"), frame.dolby_rpu_bytes}};
}

BatchFrame frame_for(SharedMapper& mapper, const CudaTonemapFrame* input, const CudaTonemapFrame* output,
                     void* stream) {
  Image source = image_of(versioned(input, "input"), "input", stream);
  source.orientation = orientation_of(*input);
  source.interlaced = input->interlaced != 0;
  return {&mapper, source, image_of(versioned(output, "output"), "output", stream), facts_of(*input)};
}

class ArrayBatch final : public BatchSource {
 public:
  ArrayBatch(std::span<CudaTonemapMapper* const> mappers, const CudaTonemapFrame* inputs,
             const CudaTonemapFrame* outputs, void* stream)
      : mappers_(mappers),
        inputs_(required(inputs, "array of inputs")),
        outputs_(required(outputs, "array of outputs")),
        stream_(stream) {
    const auto missing = std::ranges::find(mappers, nullptr);
    if (missing != mappers.end()) {
      throw std::runtime_error(about_batch_frame(missing - mappers.begin(), "The mapper is null"));
    }
  }

  std::size_t size() const override { return mappers_.size(); }
  SharedMapper& mapper(std::size_t index) const override { return mappers_[index]->mapper; }
  BatchFrame frame(std::size_t index) const override {
    return frame_for(mapper(index), inputs_ + index, outputs_ + index, stream_);
  }

 private:
  std::span<CudaTonemapMapper* const> mappers_;
  const CudaTonemapFrame* inputs_;
  const CudaTonemapFrame* outputs_;
  void* stream_;
};

std::span<Position> positions_at(double* points, std::size_t count) {
  static_assert(sizeof(Position) == 2 * sizeof(double));
  return {reinterpret_cast<Position*>(count == 0 ? points : required(points, "array of points")), count};
}

struct DescribedProperties {
  DescribedProperties() {
    summaries.reserve(properties().size());
    for (const Property& property : properties()) {
      PropertySummary& summary = summaries.emplace_back(summary_of(property));
      summary.choices.push_back(nullptr);
      structs.push_back({property.name, property.blurb, summary.type, summary.default_text.c_str(), summary.low,
                         summary.high, summary.choices.data()});
    }
  }

  std::vector<PropertySummary> summaries;  // holds the text that the structs point to
  std::vector<CudaTonemapProperty> structs;
};

std::vector<CudaTonemapFormat> described_formats() {
  std::vector<CudaTonemapFormat> formats;
  for (const auto& [name, format] : formats_by_name()) {
    formats.push_back({name.c_str(), format.pixels->is_writable() ? 1 : 0});
  }
  return formats;
}

}  // namespace
}  // namespace tonemap::lib

using namespace tonemap;
using namespace tonemap::lib;

const char* cudatonemap_version() { return TONEMAP_VERSION; }

const char* cudatonemap_last_error() {
  const char* message = kLastError.get();
  return message != nullptr ? message : "";
}

CudaTonemapMapper* cudatonemap_new() {
  std::unique_ptr<CudaTonemapMapper> handle;
  status_of([&] { handle = std::make_unique<CudaTonemapMapper>(); });
  return handle.release();
}

void cudatonemap_free(CudaTonemapMapper* mapper) { delete mapper; }

CudaTonemapStatus cudatonemap_set(CudaTonemapMapper* mapper, const char* name, const char* value) {
  return status_of([&] {
    mapper_of(mapper).change_options(
        [&](Options& options) { set_by_name(options, required(name, "name"), required(value, "value")); });
  });
}

CudaTonemapStatus cudatonemap_get(CudaTonemapMapper* mapper, const char* name, const char** value) {
  return status_of([&] {
    const std::string text = get_by_name(mapper_of(mapper).options(), required(name, "name"));
    *required(value, "value") = kLastValue.set(text.c_str());
    if (*value == nullptr) throw std::bad_alloc();
  });
}

const CudaTonemapProperty* cudatonemap_property(size_t index) {
  const CudaTonemapProperty* found = nullptr;
  status_of([&] {
    static const DescribedProperties kDescribed;
    if (index < kDescribed.structs.size()) found = &kDescribed.structs[index];
  });
  return found;
}

const CudaTonemapFormat* cudatonemap_format(size_t index) {
  const CudaTonemapFormat* found = nullptr;
  status_of([&] {
    static const std::vector<CudaTonemapFormat> kFormats = described_formats();
    if (index < kFormats.size()) found = &kFormats[index];
  });
  return found;
}

const char* cudatonemap_preset_name(size_t index) {
  return index < stock_presets().size() ? stock_presets()[index].name : nullptr;
}

CudaTonemapStatus cudatonemap_load_preset(CudaTonemapMapper* mapper, const char* name) {
  return status_of([&] {
    mapper_of(mapper).change_options([&](Options& options) { apply_stock_preset(options, required(name, "name")); });
  });
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays)
CudaTonemapStatus cudatonemap_set_normalization(CudaTonemapMapper* mapper, const double mean[3],
                                                const double deviation[3]) {
  return status_of([&] {
    Normalization wanted;
    std::copy_n(required(mean, "mean"), wanted.mean.size(), wanted.mean.begin());
    std::copy_n(required(deviation, "deviation"), wanted.deviation.size(), wanted.deviation.begin());
    mapper_of(mapper).change_options([&](Options& options) { set_normalization(options, wanted); });
  });
}

CudaTonemapStatus cudatonemap_reset(CudaTonemapMapper* mapper) {
  return status_of([&] { mapper_of(mapper).forget_scene(); });
}

CudaTonemapStatus cudatonemap_output_size(CudaTonemapMapper* mapper, const CudaTonemapFrame* input, int* width,
                                          int* height) {
  return status_of([&] {
    const CudaTonemapFrame& frame = versioned(input, "input");
    const Size size =
        mapper_of(mapper).output_size({.size = {frame.width, frame.height}, .orientation = orientation_of(frame)}, {});
    *required(width, "width") = size.width;
    *required(height, "height") = size.height;
  });
}

CudaTonemapStatus cudatonemap_process(CudaTonemapMapper* mapper, const CudaTonemapFrame* input,
                                      const CudaTonemapFrame* output, void* stream) {
  return status_of([&] {
    const BatchFrame frame = frame_for(mapper_of(mapper), input, output, stream);
    frame.mapper->process(frame.input, frame.output, frame.facts);
  });
}

CudaTonemapStatus cudatonemap_process_batch(CudaTonemapMapper* const* mappers, const CudaTonemapFrame* inputs,
                                            const CudaTonemapFrame* outputs, size_t count, void* stream) {
  return status_of([&] {
    if (count > 0) {
      SharedMapper::process_batch(ArrayBatch({required(mappers, "array of mappers"), count}, inputs, outputs, stream));
    }
  });
}

CudaTonemapStatus cudatonemap_to_source(CudaTonemapMapper* mapper, double* points, size_t count) {
  return status_of([&] { mapper_of(mapper).to_source(positions_at(points, count)); });
}

CudaTonemapStatus cudatonemap_to_output(CudaTonemapMapper* mapper, double* points, size_t count) {
  return status_of([&] { mapper_of(mapper).to_output(positions_at(points, count)); });
}

CudaTonemapStatus cudatonemap_get_tags(CudaTonemapMapper* mapper, const CudaTonemapLightLevels* input_levels,
                                       CudaTonemapTags* tags) {
  return status_of([&] {
    const LightLevels stated = input_levels != nullptr ? light_levels_of(*input_levels) : LightLevels{};
    versioned(tags, "tags") = tags_of(mapper_of(mapper).output_facts(stated));
  });
}

CudaTonemapStatus cudatonemap_get_stats(CudaTonemapMapper* mapper, CudaTonemapStats* stats) {
  return status_of([&] {
    CudaTonemapStats& figures = versioned(stats, "stats");
    std::unique_ptr<TimedReport> report = mapper_of(mapper).statistics();
    if (!report) throw NoStatistics("There are no statistics before the first frame");
    auto latest = std::make_unique<Statistics>(std::move(report));
    figures = latest->figures();
    const std::scoped_lock lock(mapper->statistics_mutex);
    mapper->statistics = std::move(latest);
  });
}

const char* cudatonemap_take_warning(CudaTonemapMapper* mapper) {
  const std::optional<Warning> warning = mapper != nullptr ? mapper->mapper.take_warning() : std::nullopt;
  return warning ? kLastWarning.set(warning->text.c_str()) : nullptr;
}
