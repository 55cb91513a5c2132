// exrfloatdec.
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfTiledRgbaFile.h>

#include <cmath>

#include "tests/support/backends.h"
#include "tests/support/element/pipeline.h"

namespace test::exr_test {
namespace {

TEST_BOTH_BACKENDS(ExrToSdr);

constexpr int kWidth = 100;
constexpr int kHeight = 70;
const Imath::Box2i kWhole({0, 0}, {kWidth - 1, kHeight - 1});

// Smooth, so that subsampled chroma can carry it, and mostly above 1.
Rgb light_at(int x, int y) {
  return reference::scaled({1 + (x / 400.0), 0.8, 0.5 + (y / 400.0)}, std::exp2((x + y) / 30.0));
}

// Files are written in `window`, and the library is given the address of pixel (0, 0).
template <class Pixel>
class Pixels {
 public:
  // Alpha is a half; `conversion` has to premultiply by it.
  explicit Pixels(const Imath::Box2i& window,
                  const reference::Matrix& conversion = {Rgb{1, 0, 0}, {0, 1, 0}, {0, 0, 1}})
      : grid_(reference::Grid<Pixel>::of(window.size().x + 1, window.size().y + 1,
                                         [&](int x, int y) {
                                           const Rgb light = reference::times(
                                               conversion, light_at(x + window.min.x, y + window.min.y));
                                           return Pixel{static_cast<float>(light[0]), static_cast<float>(light[1]),
                                                        static_cast<float>(light[2]), 0.5F};
                                         })),
        origin_(-window.min.x - (window.min.y * grid_.width)) {}

  Pixel* base() { return grid_.cells.data() + origin_; }
  std::size_t row() const { return grid_.width; }

 private:
  reference::Grid<Pixel> grid_;
  std::ptrdiff_t origin_;
};

std::string write_halves(const std::string& path, const Imf::Header& header, Imf::RgbaChannels channels,
                         Pixels<Imf::Rgba> pixels) {
  Imf::RgbaOutputFile file(path.c_str(), header, channels);
  file.setFrameBuffer(pixels.base(), 1, pixels.row());
  file.writePixels(header.dataWindow().size().y + 1);
  return path;
}

std::string write_plain(const std::string& path) {
  return write_halves(path, {kWidth, kHeight}, Imf::WRITE_RGB, Pixels<Imf::Rgba>(kWhole));
}

std::string write_floats(const std::string& path, int parts) {
  Pixels<std::array<float, 4>> pixels(kWhole);
  std::vector<Imf::Header> headers(parts, {kWidth, kHeight});
  Imf::FrameBuffer slices;
  for (int channel = 0; const char* name : {"R", "G", "B"}) {
    for (Imf::Header& header : headers) header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    slices.insert(
        name, Imf::Slice(Imf::FLOAT, reinterpret_cast<char*>(&pixels.base()->at(channel++)), 16, 16 * pixels.row()));
  }
  for (int part = 0; part < parts; ++part) {
    headers[part].setName(std::to_string(part));
    headers[part].setType(Imf::SCANLINEIMAGE);
  }
  Imf::MultiPartOutputFile file(path.c_str(), headers.data(), parts);
  for (int part = 0; part < parts; ++part) {
    Imf::OutputPart output(file, part);
    output.setFrameBuffer(slices);
    output.writePixels(kHeight);
  }
  return path;
}

Picture decode(const std::string& path, const std::string& before = "") {
  Pipeline pipeline("filesrc location=" + path + " ! " + before + "exrfloatdec" + kKeep);
  EXPECT_TRUE(pipeline.run()) << testing::PrintToString(pipeline.log().errors());
  const auto samples = pipeline.samples();
  EXPECT_EQ(samples.size(), 1U);
  return to_picture(gst_sample_get_buffer(samples.at(0).get()), {"RGBA_F32LE", kWidth, kHeight});
}

double largest_relative_error(const Picture& picture, const reference::Region& region = {0, 0, kWidth, kHeight}) {
  double largest = 0;
  picture[0].each([&](int x, int y) {
    for (int channel = 0; channel < 3; ++channel) {
      const double wanted = region.holds(x, y) ? light_at(x, y)[channel] : 0;
      largest = std::max(largest, std::abs(picture[channel].at(x, y) - wanted) / std::max(wanted, 1e-9));
    }
  });
  return largest;
}

TEST(Exr, HalfFloatAndMultiPartFilesKeepValuesAboveOne) {
  const Scratch scratch;
  EXPECT_LT(largest_relative_error(decode(write_plain(scratch.path("half.exr")))), 1e-3);
  EXPECT_LT(largest_relative_error(decode(scratch.path("half.exr"), "queue ! ")), 1e-3) << "in pieces";
  EXPECT_EQ(mean(decode(scratch.path("half.exr"))[3]), 1);
  EXPECT_LT(largest_relative_error(decode(write_floats(scratch.path("float.exr"), 1))), 1e-7);
  EXPECT_LT(largest_relative_error(decode(write_floats(scratch.path("parts.exr"), 3))), 1e-7);
}

TEST(Exr, TiledWithMipmapsAndAlpha) {
  const Scratch scratch;
  {
    Pixels<Imf::Rgba> pixels(kWhole, {Rgb{0.5, 0, 0}, {0, 0.5, 0}, {0, 0, 0.5}});
    Imf::TiledRgbaOutputFile file(scratch.path("a.exr").c_str(), kWidth, kHeight, 32, 16, Imf::MIPMAP_LEVELS);
    file.setFrameBuffer(pixels.base(), 1, pixels.row());
    for (int level = 0; level < file.numLevels(); ++level) {
      file.writeTiles(0, file.numXTiles(level) - 1, 0, file.numYTiles(level) - 1, level);
    }
  }
  EXPECT_LT(largest_relative_error(decode(scratch.path("a.exr"))), 1e-3);
  EXPECT_EQ(mean(decode(scratch.path("a.exr"))[3]), 0.5);
}

TEST(Exr, LuminanceChromaAndLuminanceAlone) {
  const Scratch scratch;
  EXPECT_LT(largest_relative_error(decode(
                write_halves(scratch.path("yc.exr"), {kWidth, kHeight}, Imf::WRITE_YC, Pixels<Imf::Rgba>(kWhole)))),
            0.03);
  const Picture grey =
      decode(write_halves(scratch.path("y.exr"), {kWidth, kHeight}, Imf::WRITE_Y, Pixels<Imf::Rgba>(kWhole)));
  EXPECT_TRUE(grey[0] == grey[1] && grey[0] == grey[2]);
  EXPECT_NEAR(grey[0].at(60, 30), reference::dot(light_at(60, 30), {0.2126, 0.7152, 0.0722}), 0.01);
}

TEST(Exr, OwnChromaticitiesBecomeRec709) {
  const Scratch scratch;
  const reference::Gamut rec2020{0.708, 0.292, 0.170, 0.797, 0.131, 0.046, 0.3127, 0.3290};
  const reference::Matrix to_xyz{Rgb{0.4124, 0.3576, 0.1805}, {0.2126, 0.7152, 0.0722}, {0.0193, 0.1192, 0.9505}};
  for (const auto& [gamut, conversion] : {std::pair{rec2020, reference::gamut_conversion(reference::kRec709, rec2020)},
                                          {reference::Gamut{1, 0, 0, 1, 0, 0, 1.0 / 3, 1.0 / 3}, to_xyz}}) {
    const auto point = [&gamut = gamut](std::size_t index) {
      return Imath::V2f(Imath::V2d(gamut.at(2 * index), gamut.at((2 * index) + 1)));
    };
    Imf::Header header(kWidth, kHeight);
    Imf::addChromaticities(header, {point(0), point(1), point(2), point(3)});
    EXPECT_LT(largest_relative_error(decode(
                  write_halves(scratch.path("a.exr"), header, Imf::WRITE_RGB, Pixels<Imf::Rgba>(kWhole, conversion)))),
              4e-3);
  }
}

TEST(Exr, TheDisplayWindowIsWhatComesOut) {
  const Scratch scratch;
  for (const auto& [data, shown] :
       {std::pair{Imath::Box2i({-20, -9}, {130, 99}), reference::Region{0, 0, kWidth, kHeight}},
        {Imath::Box2i({10, 20}, {149, 39}), {10, 20, 90, 20}},
        {Imath::Box2i({500, 0}, {509, 9}), {}}}) {
    Imf::Header header(kWhole, data);
    header.lineOrder() = Imf::DECREASING_Y;
    EXPECT_LT(largest_relative_error(
                  decode(write_halves(scratch.path("a.exr"), header, Imf::WRITE_RGB, Pixels<Imf::Rgba>(data))), shown),
              1e-3);
  }
}

TEST_P(ExrToSdr, FiveFilesGiveFiveFrames) {
  const Scratch scratch;
  std::string joined;
  for (int index = 0; index < 5; ++index) {
    joined += read_file(write_plain(scratch.path(std::to_string(index) + ".exr")));
  }
  const std::string rate = "image/x-exr,framerate=25/1";
  for (const std::string& source : {"multifilesrc caps=" + rate + " location=" + scratch.path("%d.exr"),
                                    "multifilesrc location=" + scratch.path("%d.exr"),
                                    "filesrc location=" + scratch.write("joined", joined) + " ! " + rate}) {
    Pipeline pipeline(source + " ! exrfloatdec ! cudatonemap " + with() + kKeep);
    ASSERT_TRUE(pipeline.run()) << source;
    const auto samples = pipeline.samples();
    ASSERT_EQ(samples.size(), 5U) << source;
    GstBuffer* last = gst_sample_get_buffer(samples[4].get());
    if (source.starts_with("multifilesrc caps")) {
      EXPECT_EQ(GST_BUFFER_PTS(last), 160 * GST_MSECOND);
    }
    const Plane green = to_picture(last, {"RGBA", kWidth, kHeight})[1];
    EXPECT_GT(green.at(90, 60), green.at(60, 40)) << "both are far above 1.0";
  }
}

TEST_P(ExrToSdr, PremultipliedColoursBecomeStraight) {
  const Scratch scratch;
  {
    const std::array<Imf::Rgba, 3> pixels{
        {{0.25F, 0.25F, 0.25F, 0.5F}, {0.25F, 0.25F, 0.25F, 0}, {0.25F, 0.25F, 0.25F, 1}}};
    Imf::RgbaOutputFile file(scratch.path("a.exr").c_str(), 3, 1);
    file.setFrameBuffer(pixels.data(), 1, 3);
    file.writePixels(1);
  }
  Pipeline pipeline("filesrc location=" + scratch.path("a.exr") + " ! exrfloatdec ! cudatonemap " +
                    with("method=none") + kKeep);
  ASSERT_TRUE(pipeline.run());
  const Picture output = to_picture(gst_sample_get_buffer(pipeline.samples().at(0).get()), {"RGBA", 3, 1});
  EXPECT_EQ(output[0].cells, (std::vector<double>{188, 137, 137}));
  EXPECT_NEAR(output[3].at(0, 0), 127.5, 0.5);
  EXPECT_EQ(output[3].at(1, 0), 0);

  Pipeline flattened("filesrc location=" + scratch.path("a.exr") + " ! exrfloatdec ! cudatonemap " +
                     with("method=none") + " ! video/x-raw,format=RGB" + kKeep);
  ASSERT_TRUE(flattened.run());
  EXPECT_EQ(to_picture(gst_sample_get_buffer(flattened.samples().at(0).get()), {"RGB", 3, 1})[0].cells,
            (std::vector<double>{137, 137, 137}))
      << "without alpha, it is the premultiplied light over black";
}

TEST(Exr, DecodebinNeverPicksIt) {
  EXPECT_EQ(gst_plugin_feature_get_rank(
                GST_PLUGIN_FEATURE(ObjectRef<GstElementFactory>(gst_element_factory_find("exrfloatdec")).get())),
            GST_RANK_NONE);
}

// The file with the far corner of a window moved.
std::string with_window(std::string file, const std::string& window, std::int32_t far_corner) {
  const std::size_t box = file.find(window) + window.size() + sizeof("\0box2i") + 4;
  for (const std::size_t offset : {8, 12}) file.replace(box + offset, 4, reinterpret_cast<const char*>(&far_corner), 4);
  return file;
}

std::vector<std::pair<std::string, std::string>> broken_files(const std::string& whole) {
  std::string garbled = whole;
  std::fill(garbled.end() - 200, garbled.end(), '\x55');
  return {{whole.substr(0, whole.size() - 1), "is truncated"},
          {whole.substr(0, 100), "is truncated"},
          {whole.substr(0, 2), "is truncated"},
          {"This is no picture at all.", "not an EXR file"},
          {garbled, "cannot be decoded"},
          {with_window(whole, "dataWindow", 2'000'000'000), "a side must be 1 to 16384"},
          {with_window(whole, "displayWindow", 16384), "a side must be 1 to 16384"},
          {with_window(whole, "dataWindow", 16383), "is truncated"}};
}

TEST(Exr, BrokenFilesEndInAnErrorThatSaysWhy) {
  const Scratch scratch;
  for (const auto& [content, cause] : broken_files(read_file(write_plain(scratch.path("a.exr"))))) {
    for (const std::string before : {"", "queue ! "}) {
      Pipeline pipeline("filesrc location=" + scratch.write("b.exr", content) + " ! " + before +
                        "exrfloatdec ! fakesink");
      EXPECT_FALSE(pipeline.run(5));
      EXPECT_TRUE(says_once({pipeline.log().errors().at(0)}, cause)) << content.size() << " bytes " << before;
    }
  }
}

TEST(Exr, ABrokenFileInASequenceIsNeverSkipped) {
  const Scratch scratch;
  const std::string whole = read_file(write_plain(scratch.path("0.exr")));
  scratch.write("2.exr", whole);
  for (const std::size_t bytes : {std::size_t{0}, std::size_t{1}, std::size_t{2}, std::size_t{3}, std::size_t{100},
                                  whole.size() / 2, whole.size() - 1}) {
    scratch.write("1.exr", whole.substr(0, bytes));
    Pipeline pipeline("multifilesrc location=" + scratch.path("%d.exr") + " ! exrfloatdec ! fakesink");
    EXPECT_FALSE(pipeline.run(5)) << bytes;
    EXPECT_TRUE(says_once({pipeline.log().errors().at(0)}, bytes == 0 ? "is empty" : "EXR file")) << bytes;
  }
}

TEST(Exr, ATruncatedFileNeverBorrowsFromTheNext) {
  const Scratch scratch;
  Imf::Header header(kWidth, kHeight);
  header.compression() = Imf::NO_COMPRESSION;
  const std::string whole =
      read_file(write_halves(scratch.path("whole"), header, Imf::WRITE_RGB, Pixels<Imf::Rgba>(kWhole)));
  for (const std::size_t missing_bytes : {1, 5, 100, 1000, 30000}) {
    std::string joined;
    for (int index = 0; index < 5; ++index) {
      joined += read_file(scratch.write(std::to_string(index) + ".exr",
                                        whole.substr(0, whole.size() - (index == 2 ? missing_bytes : 0))));
    }
    for (const std::string& source :
         {"multifilesrc location=" + scratch.path("%d.exr"), "filesrc location=" + scratch.write("joined", joined)}) {
      Pipeline pipeline(source + " ! exrfloatdec ! fakesink name=sink async=false");
      EXPECT_FALSE(pipeline.run(5));
      EXPECT_TRUE(says_once({pipeline.log().errors().at(0)}, "Frame 3: The EXR file is truncated"))
          << missing_bytes << source;
    }
  }
}

TEST(Exr, PaddingIsSkippedButAFileOfZerosIsNot) {
  const Scratch scratch;
  const std::string whole = read_file(write_plain(scratch.path("whole")));
  for (const std::string& padding : {std::string(1, 0), std::string(70000, 0), std::string("a v\n")}) {
    EXPECT_LT(largest_relative_error(decode(scratch.write("0.exr", whole + padding))), 1e-3);
    EXPECT_LT(largest_relative_error(decode(scratch.path("0.exr"), "queue ! ")), 1e-3);
    scratch.write("1.exr", whole + padding);
    Pipeline sequence("multifilesrc location=" + scratch.path("%d.exr") + " ! exrfloatdec" + kKeep);
    EXPECT_TRUE(sequence.run(5));
    EXPECT_EQ(sequence.samples().size(), 2U);
  }
  scratch.write("1.exr", std::string(whole.size(), 0));
  Pipeline blank("multifilesrc location=" + scratch.path("%d.exr") + " ! exrfloatdec ! fakesink");
  EXPECT_FALSE(blank.run(5));
  EXPECT_TRUE(says_once({blank.log().errors().at(0)}, "Frame 2: The input is not an EXR file"));
}

// Each channel holds its own number, from 1.
std::string write_channels(const std::string& path, const std::vector<std::string>& names) {
  Imf::Header header(1, 1);
  Imf::FrameBuffer slices;
  std::vector<float> values(names.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    values[index] = static_cast<float>(index + 1);
    header.channels().insert(names[index], Imf::Channel(Imf::FLOAT));
    slices.insert(names[index], Imf::Slice(Imf::FLOAT, reinterpret_cast<char*>(&values[index]), 4, 4));
  }
  Imf::OutputFile file(path.c_str(), header);
  file.setFrameBuffer(slices);
  file.writePixels(1);
  return path;
}

TEST(Exr, TheLayerIsPlainOrCombinedOrTheFirstWithColourOrTheOneAskedFor) {
  const Scratch scratch;
  const auto red_or_error = [&](const std::vector<std::string>& channels, const std::string& property = "") {
    Pipeline pipeline("filesrc location=" + write_channels(scratch.path("a.exr"), channels) + " ! exrfloatdec " +
                      property + kKeep);
    if (!pipeline.run(5)) return pipeline.log().errors().at(0);
    return testing::PrintToString(
        to_picture(gst_sample_get_buffer(pipeline.samples().at(0).get()), {"RGBA_F32LE", 1, 1})[0].at(0, 0));
  };
  const std::vector<std::string> render{"ViewLayer.AO.R", "ViewLayer.Combined.R", "ViewLayer.Combined.G",
                                        "ViewLayer.Combined.B", "ViewLayer.Depth.Z"};
  EXPECT_EQ(red_or_error(render), "2");
  EXPECT_EQ(red_or_error(render, "layer=AO"), "1");
  EXPECT_EQ(red_or_error(render, "layer=ViewLayer.AO"), "1");
  EXPECT_EQ(red_or_error({"Combined.R", "R"}), "2");
  EXPECT_EQ(red_or_error({"N.X", "N.Y", "diffuse.R"}), "3");
  EXPECT_EQ(red_or_error({"n.x", "n.y", "rgba.b", "rgba.r", "rgba.g"}), "4");
  EXPECT_EQ(red_or_error({"beauty.blue", "beauty.red", "beauty.green"}), "2");
  EXPECT_TRUE(says_once({red_or_error(render, "layer=Mist")}, "ViewLayer.AO, ViewLayer.Combined, ViewLayer.Depth"));
  EXPECT_TRUE(says_once({red_or_error({"N.X", "N.Y", "depth.Z"})}, "Its layers are: N, depth"));
}

TEST(Exr, AColorInteropIdNamesThePrimaries) {
  const Scratch scratch;
  const reference::Matrix to_acescg{
      Rgb{0.613097, 0.339523, 0.047379}, {0.070194, 0.916354, 0.013452}, {0.020616, 0.109570, 0.869815}};
  Imf::Header header(kWidth, kHeight);
  header.insert("colorInteropID", Imf::StringAttribute("lin_ap1_scene"));
  EXPECT_LT(largest_relative_error(decode(
                write_halves(scratch.path("a.exr"), header, Imf::WRITE_RGB, Pixels<Imf::Rgba>(kWhole, to_acescg)))),
            4e-3);
  Imf::addChromaticities(header, {});
  EXPECT_LT(largest_relative_error(decode(
                write_halves(scratch.path("a.exr"), header, Imf::WRITE_RGB, Pixels<Imf::Rgba>(kWhole, to_acescg)))),
            4e-3)
      << "the ID wins over the attribute";
  for (const char* unknown : {"pq_rec2020_display", "ocio:lin_awg4_scene"}) {
    header.insert("colorInteropID", Imf::StringAttribute(unknown));
    Pipeline pipeline(
        "filesrc location=" + write_halves(scratch.path("a.exr"), header, Imf::WRITE_RGB, Pixels<Imf::Rgba>(kWhole)) +
        " ! exrfloatdec" + kKeep);
    EXPECT_TRUE(pipeline.run(5));
    EXPECT_EQ(pipeline.samples().size(), 1U);
    EXPECT_TRUE(says_once(pipeline.log().warnings(), unknown));
  }
}

TEST(Exr, TheColourSpaceIsThatOfThePartThatIsShown) {
  const Scratch scratch;
  {
    std::array<Imf::Header, 2> headers{Imf::Header(1, 1), Imf::Header(1, 1)};
    const std::array channels{"Z", "R"};
    for (int part = 0; part < 2; ++part) {
      headers.at(part).setName(channels.at(part));
      headers.at(part).setType(Imf::SCANLINEIMAGE);
      headers.at(part).channels().insert(channels.at(part), Imf::Channel(Imf::FLOAT));
      headers.at(part).insert("colorInteropID", Imf::StringAttribute(part == 0 ? "data" : "lin_rec2020_scene"));
    }
    Imf::MultiPartOutputFile file(scratch.path("a.exr").c_str(), headers.data(), 2);
    for (int part = 0; part < 2; ++part) {
      float one = 1;
      Imf::FrameBuffer slices;
      slices.insert(channels.at(part), Imf::Slice(Imf::FLOAT, reinterpret_cast<char*>(&one), 4, 4));
      Imf::OutputPart output(file, part);
      output.setFrameBuffer(slices);
      output.writePixels(1);
    }
  }
  Pipeline pipeline("filesrc location=" + scratch.path("a.exr") + " ! exrfloatdec" + kKeep);
  ASSERT_TRUE(pipeline.run());
  const Picture pixel = to_picture(gst_sample_get_buffer(pipeline.samples().at(0).get()), {"RGBA_F32LE", 1, 1});
  EXPECT_NEAR(pixel[0].at(0, 0), 1.6605, 1e-3);
}

TEST(ExampleExr, BrokenExrFilesAreRefusedUnderAGigabyte) {
  const Scratch scratch;
  const std::string whole = read_file(write_plain(scratch.path("a.exr")));
  auto files = broken_files(whole);
  files.emplace_back(with_window(whole, "displayWindow", 16383), "Out of memory for an EXR image of 16384x16384");
  for (const auto& [content, cause] : files) {
    const Outcome outcome =
        run_program({"prlimit", "--as=1000000000", "timeout", "10", "gst-launch-1.0", "filesrc",
                     "location=" + scratch.write("b.exr", content), "!", "exrfloatdec", "!", "fakesink"});
    EXPECT_NE(outcome.status, 0);
    EXPECT_TRUE(says_once({outcome.output}, cause));
  }
}

}  // namespace
}  // namespace test::exr_test
