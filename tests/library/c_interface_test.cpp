// The C library, against the element and on wrong arguments.
#include <functional>
#include <sstream>

#include "core/format/rpu.h"
#include "gst/properties/properties.h"
#include "lib/cudatonemap.h"
#include "mapper/formats/color_names.h"
#include "tests/library/frames.h"
#include "tests/support/backends.h"
#include "tests/support/faults.h"
#include "tests/support/rpu_writer.h"
#if TONEMAP_HAS_CUDA
#include "cuda/runtime/context.h"
#include "cuda/runtime/resources.h"
#include "mapper/devices.h"
#include "tests/support/gpu/device.h"
#endif

namespace test::c_interface_test {
namespace {

const Video kHdr{"P010_10LE", 96, 64, kPq};
const Video kRgb = kHdr.as("RGB", "");

Picture mapped(const Mapper& mapper, const CudaTonemapFrame& input, const Video& output) {
  HostImage result(output);
  const CudaTonemapFrame target = result.frame();
  EXPECT_EQ(cudatonemap_process(mapper.get(), &input, &target, nullptr), CUDATONEMAP_OK) << cudatonemap_last_error();
  return result.picture();
}

TEST_BOTH_BACKENDS(Library);

TEST_P(Library, AClipIsTheElementsClip) {
  struct Case {
    Video input;
    Video output;
    std::string properties;
  };
  const std::vector<Case> cases{
      {kHdr, kHdr.as("NV12"), "dither=true"},
      {kHdr, kRgb.sized(32, 48), "video-direction=90r exposure=0.5"},
      {kHdr.as("I420_10LE", kHlg), kHdr.as("P010_10LE", kPq), "target-peak=600"},
      {kHdr.as("YUY2", "bt601"), kHdr.as("BGRx", ""), "denoise=1 sharpen=1"},
      {kHdr.as("NV12"), kRgb, "hdr-only=true exposure=2"},
      {kHdr.as("NV12", ""), kRgb, ""},
      {kHdr.as("P010_10LE", ""), kRgb.sized(40, 30), "input-colorimetry=bt2100-hlg crop=<8,8,40,30>"},
      {kHdr.as("RGBA_F16LE", kLinearRgb), kRgb, ""},
      {kHdr.as("GRAY16_LE", ""), kRgb, "palette=iron"}};
  for (const auto& [input, output, properties] : cases) {
    Rig element(with(properties), input, output, Source::kFile);
    const Mapper mapper = make_mapper(with(properties));
    for (int index = 0; index < 6; ++index) {
      const Picture codes = input.encode(dimmed(landscape(input.width, input.height), 1 - (0.1 * index)));
      HostImage image(input, codes);
      CudaTonemapFrame frame = image.frame();
      frame.time_seconds = static_cast<double>(index) / input.fps;
      EXPECT_LE(largest_difference(mapped(mapper, frame, output), element.process(codes)), 1)
          << input.format << " " << properties;
    }
  }
}

TEST_P(Library, StatisticsAreThoseOfTheMessage) {
  const std::string properties = with("probe-points=<<9,9>,<50,40>> post-messages=true");
  const Picture codes = kHdr.encode(landscape(kHdr.width, kHdr.height));
  Rig element(properties, kHdr, kRgb);
  element.process(codes);
  const Structure message = std::move(element.finish().at(0));
  const Mapper mapper = make_mapper(properties);
  CudaTonemapStats stats{sizeof stats};
  EXPECT_EQ(cudatonemap_get_stats(mapper.get(), &stats), CUDATONEMAP_ERROR_NO_STATS);
  mapped(mapper, HostImage(kHdr, codes).frame(), kRgb);
  ASSERT_EQ(cudatonemap_get_stats(mapper.get(), &stats), CUDATONEMAP_OK);
  for (const auto& [field, value] : {std::pair{"min", stats.min},
                                     {"max", stats.max},
                                     {"mean", stats.mean},
                                     {"median", stats.median},
                                     {"sharpness", stats.sharpness},
                                     {"axis-max", stats.axis_max},
                                     {"axis-offset", stats.axis_offset}}) {
    EXPECT_NEAR(value, number(message, field), 1e-4 * value) << field;
  }
  EXPECT_EQ(std::vector<double>(stats.histogram, stats.histogram + stats.bins), numbers(message, "histogram"));
  EXPECT_NEAR(stats.probe_colors[5], numbers(message, "probe-colors").at(5), 1e-4);
  EXPECT_NEAR(stats.probe_luminance[1], numbers(message, "probe-luminance").at(1), 0.1);
}

#if TONEMAP_HAS_DOLBY
TEST_P(Library, AnRpuReshapesItsFrameAndHoldsOverALostOne) {
  Video input = kHdr.as(kHdr.format, "1:6:14:7");
  input.chroma_site = "mpeg2";
  input.is_dolby = true;
  const Video output = kHdr.as("NV12");
  const Picture codes = input.encode(landscape(input.width, input.height));
  const Bytes rpu = Rpu{drawn_dolby(2, true)}.bytes();
  const tonemap::DolbyMetadata metadata = tonemap::RpuParser().parse(rpu).value_or(tonemap::DolbyMetadata{});
  Direct engine(with("adaptation-time=0"), input, output);
  engine.set(metadata);
  const Picture wanted = engine.process(codes);

  HostImage source(input.as(input.format, ""), codes);
  CudaTonemapFrame frame = source.frame();
  const Mapper mapper = make_mapper(with("adaptation-time=0"));
  Bytes with_header{2 * kRpuNalType, 1};
  with_header.insert(with_header.end(), rpu.begin(), rpu.end());
  for (const Bytes& given : {rpu, with_header, Bytes{}}) {
    EXPECT_EQ(cudatonemap_take_warning(mapper.get()), nullptr);
    frame.dolby_rpu = given.data();
    frame.dolby_rpu_bytes = given.size();
    frame.time_seconds += 0.04;
    EXPECT_LE(largest_difference(mapped(mapper, frame, output), wanted), 1);
  }
  EXPECT_TRUE(says_once({cudatonemap_take_warning(mapper.get())}, "missing"));
}
#endif

TEST(LibraryNames, EveryPropertyOfTheElementIsASetting) {
  const Mapper mapper(cudatonemap_new());
  for (GParamSpec* spec : tonemap::gst::param_specs()) {
    const GValue* usual = g_param_spec_get_default_value(spec);
    const bool is_empty = G_VALUE_HOLDS_STRING(usual) || GST_VALUE_HOLDS_ARRAY(usual);
    const std::string value = is_empty ? "" : tonemap::gst::Text(gst_value_serialize(usual)).get();
    EXPECT_EQ(cudatonemap_set(mapper.get(), spec->name, value.c_str()), CUDATONEMAP_OK) << cudatonemap_last_error();
  }
  EXPECT_EQ(cudatonemap_load_preset(mapper.get(), "night"), CUDATONEMAP_OK);
}

TEST(LibraryNames, AColorimetryMeansWhatItDoesInGStreamer) {
  std::vector<std::string> names{"bt601", "bt709", "smpte240m", "bt2020", "bt2020-10", "bt2100-pq", "bt2100-hlg"};
  for (int index = 0; index <= 16; ++index) {
    if (index == GST_VIDEO_TRANSFER_LOG100 || index == GST_VIDEO_TRANSFER_LOG316) continue;
    names.push_back(std::to_string(index % 3) + ":" + std::to_string(2 + (index % 5)) + ":" + std::to_string(index) +
                    ":" + std::to_string((index + 8) % 13));
  }
  for (const std::string& name : names) {
    GstVideoColorimetry theirs{};
    ASSERT_TRUE(gst_video_colorimetry_from_string(&theirs, name.c_str()));
    const tonemap::ColorTags tags = tonemap::colors_named(name).tags;
    EXPECT_EQ(numbered_text(tags), std::to_string(theirs.range) + ":" + std::to_string(theirs.matrix) + ":" +
                                       std::to_string(theirs.transfer) + ":" + std::to_string(theirs.primaries));
    const tonemap::Colorimetry ours = colorimetry_of(tags);
    double kr = 0;
    double kb = 0;
    ASSERT_TRUE(gst_video_color_matrix_get_Kr_Kb(theirs.matrix, &kr, &kb));
    EXPECT_NEAR(ours.kr + (2 * ours.kb), kr + (2 * kb), 1e-3) << name;
    // GStreamer decodes the SDR camera curves by their inverse, where we take the display's EOTF.
    if (ours.transfer != tonemap::Transfer::kGamma || ours.gamma != tonemap::kDisplayGamma) {
      EXPECT_NEAR(ours.light_of(0.6), gst_video_transfer_function_decode(theirs.transfer, 0.6), 1e-3) << name;
    }
    if (theirs.primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN) continue;
    const GstVideoColorPrimariesInfo& xy = *gst_video_color_primaries_get_info(theirs.primaries);
    const auto [red, green, blue, white] = ours.primaries;
    for (const auto& [one, other] : {std::pair{red.x, xy.Rx},
                                     {red.y, xy.Ry},
                                     {green.x, xy.Gx},
                                     {green.y, xy.Gy},
                                     {blue.x, xy.Bx},
                                     {blue.y, xy.By}}) {
      EXPECT_NEAR(one, other, 1e-3) << name;
    }
    // For XYZ, GStreamer's table has 0 in place of the equal-energy white.
    EXPECT_NEAR(white.x + white.y, xy.Wx > 0 ? xy.Wx + xy.Wy : 2.0 / 3, 1e-3) << name;
  }
}

TEST(LibraryNames, PropertiesAreListedAndReadBack) {
  const Mapper mapper = make_mapper("exposure=0.1 probe-points=<<1,2>,<3,4>> method=hable input-colorimetry=bt709");
  const auto value_of = [&](const char* name) {
    const char* value = nullptr;
    return std::string(cudatonemap_get(mapper.get(), name, &value) == CUDATONEMAP_OK ? value
                                                                                     : cudatonemap_last_error());
  };
  EXPECT_EQ(value_of("exposure") + value_of("probe_points") + value_of("method") + value_of("input-colorimetry"),
            "0.1<<1,2>,<3,4>>hablebt709");
  EXPECT_TRUE(says_once({value_of("exposre")}, "no such setting"));
  std::size_t count = 0;
  for (; const CudaTonemapProperty* property = cudatonemap_property(count); ++count) {
    EXPECT_STREQ(property->name, tonemap::gst::param_specs()[count]->name);
    for (const char* const* choice = property->choices; *choice != nullptr; ++choice) {
      EXPECT_EQ(cudatonemap_set(mapper.get(), property->name, *choice), CUDATONEMAP_OK);
      EXPECT_EQ(value_of(property->name), *choice);
    }
    EXPECT_EQ(cudatonemap_set(mapper.get(), property->name, property->default_value), CUDATONEMAP_OK);
    EXPECT_EQ(value_of(property->name), property->default_value);
  }
  EXPECT_EQ(count, tonemap::gst::param_specs().size());
  for (count = 0; const char* preset = cudatonemap_preset_name(count); ++count) {
    EXPECT_EQ(cudatonemap_load_preset(mapper.get(), preset), CUDATONEMAP_OK);
    EXPECT_EQ(value_of("sensor"), std::string(preset) == "thermal" ? "thermal" : "auto") << preset;
  }
  EXPECT_EQ(count, 7);
}

TEST(LibraryArguments, AWrongOneIsNamedAndLeavesTheMapperUsable) {
  using Damage = std::function<void(CudaTonemapFrame&, CudaTonemapFrame&)>;
  const std::vector<std::pair<Damage, std::string>> cases{
      {[](auto& input, auto&) { input.struct_size = 0; }, "struct_size of the input"},
      {[](auto&, auto& output) { output.format = nullptr; }, "format is null"},
      {[](auto&, auto& output) { output.format = "gray16be"; }, "input format only"},
      {[](auto&, auto& output) { output.colorimetry = kPq; }, "10 bits"},
      {[](auto& input, auto&) { input.colorimetry = "1:2:3"; }, "1:2:3"},
      {[](auto& input, auto&) { input.width = -4; }, "-4x64"},
      {[](auto&, auto& output) { output.height = 20000; }, "16384"},
      {[](auto& input, auto&) { input.planes[1] = nullptr; }, "Plane 1 of the input is null"},
      {[](auto& input, auto&) { input.strides[0] = 96; }, "stride of 96"},
      {[](auto& input, auto&) { input.strides[0] = PTRDIFF_MIN; }, "stride of -"},
      {[](auto& input, auto&) { input.memory = 9; }, "memory"},
      {[](auto& input, auto&) { input.memory = CUDATONEMAP_MEMORY_CUDA; }, "CUDA"},
      {[](auto& input, auto&) { input.orientation = 8; }, "orientation"},
      {[](auto& input, auto&) { input.pixel_aspect = NAN; }, "pixel_aspect"},
      {[](auto& input, auto&) { input.dolby_rpu_bytes = 5; }, "dolby_rpu"},
      {[](auto& input, auto& output) { output.planes[0] = input.planes[1]; }, "overlaps"}};
  HostImage source(kHdr, kHdr.encode(landscape(kHdr.width, kHdr.height)));
  HostImage target(kRgb);
  const Mapper mapper(cudatonemap_new());
  for (const auto& [damage, words] : cases) {
    CudaTonemapFrame input = source.frame();
    CudaTonemapFrame output = target.frame();
    damage(input, output);
    EXPECT_NE(cudatonemap_process(mapper.get(), &input, &output, nullptr), CUDATONEMAP_OK) << words;
    EXPECT_TRUE(says_once({cudatonemap_last_error()}, words));
  }
  EXPECT_EQ(cudatonemap_process(nullptr, nullptr, nullptr, nullptr), CUDATONEMAP_ERROR_ARGUMENT);
  EXPECT_EQ(cudatonemap_set(mapper.get(), "exposure", nullptr), CUDATONEMAP_ERROR_ARGUMENT);
  EXPECT_EQ(cudatonemap_set(mapper.get(), std::string(5000, 'x').c_str(), "1"), CUDATONEMAP_ERROR_ARGUMENT);
  EXPECT_TRUE(mapped(mapper, source.frame(), kRgb) == mapped(Mapper(cudatonemap_new()), source.frame(), kRgb));
}

TEST(LibraryArguments, EveryFailedAllocationIsReportedAsSuch) {
  HostImage source(kHdr.as("P010_10LE", ""));
  HostImage target(kRgb);
  const CudaTonemapFrame input = source.frame();
  const CudaTonemapFrame output = target.frame();
  for (int failing = 1;; ++failing) {
    const Mapper mapper = make_mapper("n-threads=2");
    const Faults faults(Calls::kHostAllocations, failing);
    const CudaTonemapStatus status = cudatonemap_process(mapper.get(), &input, &output, nullptr);
    const bool has_struck = faults.has_struck();
    EXPECT_EQ(status, has_struck ? CUDATONEMAP_ERROR_MEMORY : CUDATONEMAP_OK) << failing;
    cudatonemap_take_warning(mapper.get());
    if (!has_struck) break;
  }
}

TEST(LibraryArguments, AnOrientationTurnsTheSizeAndThePicture) {
  HostImage source(kHdr, kHdr.encode(landscape(kHdr.width, kHdr.height)));
  CudaTonemapFrame turned = source.frame();
  turned.orientation = CUDATONEMAP_TURN_LEFT;
  const Mapper mapper(cudatonemap_new());
  Video upright = kRgb;
  ASSERT_EQ(cudatonemap_output_size(mapper.get(), &turned, &upright.width, &upright.height), CUDATONEMAP_OK);
  EXPECT_EQ(std::pair(upright.width, upright.height), std::pair(kHdr.height, kHdr.width));
  EXPECT_TRUE(mapped(mapper, turned, upright) == mapped(make_mapper("video-direction=90l"), source.frame(), upright));
}

TEST(LibraryFile, ExportsOnlyItsOwnSymbolsAndNeedsNeitherGStreamerNorTheDriver) {
  const std::string library = build_path("lib/libcudatonemap.so");
  std::istringstream symbols(run_program({"nm", "-D", "--defined-only", "--format=just-symbols", library}).output);
  int count = 0;
  for (std::string symbol; symbols >> symbol; ++count) {
    EXPECT_TRUE(symbol.starts_with("cudatonemap_") || symbol.starts_with("CUDATONEMAP_")) << symbol;
  }
  EXPECT_GT(count, 10);
  const std::string header = run_program({"objdump", "-p", library}).output;
  EXPECT_TRUE(g_regex_match_simple("SONAME +libcudatonemap.so.1\n", header.c_str(), {}, {}));
  EXPECT_FALSE(g_regex_match_simple("NEEDED +lib(gst|glib|cuda)", header.c_str(), {}, {})) << header;
}

#if TONEMAP_HAS_CUDA
using GpuLibrary = OnGpu;

TEST_F(GpuLibrary, ResultsAreAllocatedAndFreedWithoutMemoryPools) {
  const Device own;  // a context's pool is chosen once
  void* context = tonemap::gst::handle_of(own.context());
  hides_memory_pools = true;
  const std::int64_t requested_before = device_bytes_requested();
  constexpr int kResults = 200;
  for (int result = 0; result < kResults; ++result) {
    EXPECT_TRUE(tonemap::device_holding(tonemap::allocate_on({0, context}, 1000, nullptr).get()));
  }
  hides_memory_pools = false;
  EXPECT_EQ(device_bytes_requested() - requested_before, kResults * 1000);
}

TEST_F(GpuLibrary, DeviceFramesAreMappedInTheOrderOfTheCallersStream) {
  namespace cuda = tonemap::cuda;
  const cuda::ContextScope primary(cuda::primary_context(0));
  HostImage source(kHdr, kHdr.encode(landscape(kHdr.width, kHdr.height)));
  const Picture wanted = mapped(make_mapper("backend=cuda"), source.frame(), kRgb);
  const cuda::Stream own = cuda::make_stream();
  for (cudaStream_t stream : {own.get(), cudaStream_t{}}) {
    HostImage target(kRgb);
    const auto source_bytes = cuda::allocate_device<std::uint8_t>(source.bytes().size());
    const auto target_bytes = cuda::allocate_device<std::uint8_t>(target.bytes().size());
    CudaTonemapFrame input = source.frame_at(source_bytes.get());
    CudaTonemapFrame output = target.frame_at(target_bytes.get());
    input.memory = output.memory = CUDATONEMAP_MEMORY_CUDA;
    const Mapper mapper(cudatonemap_new());
    cuda::check(
        cudaMemcpyAsync(source_bytes.get(), source.bytes().data(), source.bytes().size(), cudaMemcpyDefault, stream),
        "upload");
    ASSERT_EQ(cudatonemap_process(mapper.get(), &input, &output, stream), CUDATONEMAP_OK) << cudatonemap_last_error();
    cuda::check(
        cudaMemcpyAsync(target.bytes().data(), target_bytes.get(), target.bytes().size(), cudaMemcpyDefault, stream),
        "download");
    cuda::wait(stream);
    // Rows with this padding take the general kernel, and the host frame's copy a quick one.
    EXPECT_LE(largest_difference(target.picture(), wanted), 1);
  }
}
#endif

}  // namespace
}  // namespace test::c_interface_test
