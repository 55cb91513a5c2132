// .cube files, from their text to the picture.
#include <clocale>
#include <cmath>
#include <locale>
#include <sstream>

#include "core/lut/color_table.h"
#include "tests/reference/tonemapper.h"
#include "tests/support/backends.h"

namespace test::color_table_test {
namespace {

TEST_BOTH_BACKENDS(Lut);

const Video kRgb{"RGB", 96, 54, "sRGB"};
const std::string kInverts = "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n";

reference::Cube twisted_cube(int size, bool cubic) {
  reference::Cube cube{size};
  for (int index = 0; index < (cubic ? size * size * size : size); ++index) {
    const Rgb at = reference::scaled({1.0 * (index % size), 1.0 * (cubic ? index / size % size : index),
                                      1.0 * (cubic ? index / size / size : index)},
                                     1.0 / (size - 1));
    cube.entries.push_back(
        {at[0] * (1 - (0.5 * at[1] * at[2])), 0.5 + (0.5 * std::sin((3 * at[1]) - (2 * at[0]))), at[2] * at[0]});
  }
  return cube;
}

std::string text_of(const reference::Cube& cube) {
  std::ostringstream text;
  text << (std::ssize(cube.entries) == cube.size ? "LUT_1D_SIZE " : "LUT_3D_SIZE ") << cube.size << "\n";
  for (const Rgb& entry : cube.entries) text << entry[0] << " " << entry[1] << " " << entry[2] << "\n";
  return text.str();
}

tonemap::ColorTable parse(const std::string& text) {
  std::istringstream stream(text);
  return tonemap::parse_cube(stream, "grade.cube");
}

std::string refusal(const std::string& text) {
  try {
    parse(text);
  } catch (const std::runtime_error& cause) {
    return cause.what();
  }
  return "accepted";
}

TEST_P(Lut, TablesMatchTheReference) {
  const Scratch scratch;
  const Video input{"P010_10LE", 96, 54, kPq};
  const Picture codes = input.encode(landscape(96, 54));
  for (const reference::Cube& cube : {twisted_cube(2, true), twisted_cube(17, true), twisted_cube(300, false)}) {
    reference::Options options("");
    options.lut = cube;
    for (const Video& output : {input.as("NV12"), kRgb}) {
      EXPECT_TRUE(matches(render(codes, input, output, "lut-file=" + scratch.write("a.cube", text_of(cube))),
                          {reference::Tonemapper(input.encoding(), output.encoding(), options).process(codes)},
                          output));
    }
  }
}

TEST_P(Lut, ACubeMatchesFfmpeg) {
  if (!tonemap::gst::Text(g_find_program_in_path("ffmpeg"))) GTEST_SKIP() << "No FFmpeg";
  const Scratch scratch;
  const Picture codes = kRgb.encode(landscape(96, 54));
  const Bytes bytes = pack(codes, kRgb, Layout(kRgb));
  scratch.write("in.rgb", {bytes.begin(), bytes.end()});
  const std::string table = scratch.write("a.cube", text_of(twisted_cube(5, true)));
  ASSERT_EQ(run_program({"ffmpeg", "-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "96x54", "-i", "in.rgb", "-vf",
                         "lut3d=a.cube:interp=tetrahedral", "out.rgb"},
                        scratch.path())
                .status,
            0);
  const std::string theirs = read_file(scratch.path("out.rgb"));
  EXPECT_LE(largest_difference(render(codes, kRgb, kRgb, "method=none lut-file=" + table),
                               unpack({theirs.begin(), theirs.end()}, kRgb, Layout(kRgb))),
            1);
}

TEST_P(Lut, TheDomainScalesTheInput) {
  const Scratch scratch;
  const Picture codes{Plane(96, 54, 204), Plane(96, 54, 204), Plane(96, 54, 204)};
  const Picture output =
      render(codes, kRgb, kRgb,
             "method=none lut-file=" + scratch.write("a.cube", "DOMAIN_MIN 0 0 0.6\nDOMAIN_MAX 2 1 1.6\n" + kInverts));
  EXPECT_EQ((Rgb{output[0].at(0, 0), output[1].at(0, 0), output[2].at(0, 0)}), (Rgb{153, 51, 204}));
}

TEST_P(Lut, ShapersAndVideoRangesAreAppliedAsResolveDefinesThem) {
  const Scratch scratch;
  const auto green_of = [&](const std::string& text, double code) {
    const Plane plane(96, 54, code);
    return render(Picture{plane, plane, plane}, kRgb, kRgb, "method=none lut-file=" + scratch.write("a.cube", text))[1]
        .at(0, 0);
  };
  const std::string identity = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n";
  const std::string shaped =
      "LUT_1D_SIZE 3\nLUT_1D_INPUT_RANGE 0 2\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 4\n0 0 0\n3 3 3\n4 4 4\n" + identity;
  EXPECT_EQ(green_of(shaped, 200), 150);
  for (const std::string& table : {"LUT_3D_SIZE 2\n" + identity, std::string("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n")}) {
    EXPECT_EQ(green_of("LUT_IN_VIDEO_RANGE\n" + table, 0), 16);
    EXPECT_EQ(green_of("LUT_IN_VIDEO_RANGE\n" + table, 255), 234);
    EXPECT_EQ(green_of("LUT_OUT_VIDEO_RANGE\n" + table, 16), 0);
    EXPECT_EQ(green_of("LUT_OUT_VIDEO_RANGE\n" + table, 235), 255);
    EXPECT_EQ(green_of("LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n" + table, 77), 77);
  }
}

TEST_P(Lut, ABadFileStopsTheStartButNotAStream) {
  const Scratch scratch;
  const std::string bad = scratch.write("%s%n.cube", "LUT_3D_SIZE 2\n0 0 0\n");
  EXPECT_TRUE(says_once({failure_to_start(with("lut-file=" + bad))}, bad + ":2: "));
  EXPECT_TRUE(says_once({failure_to_start(with("lut-file=" + scratch.path("absent")))}, "absent: no such file"));

  Rig rig(with("method=none lut-file=" + bad + " lut-file=" + scratch.write("good.cube", kInverts)), kRgb, kRgb);
  rig.set("lut-file=" + bad);
  EXPECT_TRUE(says_once(rig.log().warnings(), bad + ":2: "));
  EXPECT_EQ(mean(rig.process(flat(kRgb, 0))[0]), 255);
  rig.set("lut-file=" + scratch.write("larger.cube", text_of(twisted_cube(9, true))));
  EXPECT_NEAR(mean(rig.process(flat(kRgb, 0))[1]), 127.5, 0.5);
  rig.set("lut-file=");
  EXPECT_EQ(mean(rig.process(flat(kRgb, 0))[1]), 0);
}

TEST(CubeText, HabitsOfOtherProgramsChangeNothing) {
  const std::vector<float> clean = parse("LUT_1D_SIZE 2\n0.25 0.5 1\n0 0.125 1\n").entries;
  EXPECT_EQ(clean, (std::vector<float>{0.25, 0.5, 1, 0, 0, 0.125, 1, 0}));
  for (const char* text : {"LUT_1D_SIZE 2\r\n0.25 0.5 1\r\n0 0.125 1\r\n", "LUT_1D_SIZE 2\r0.25 0.5 1\r0 0.125 1",
                           "\xEF\xBB\xBFLUT_1D_SIZE 2\n0.25 0.5 1\n0 0.125 1\n\n\n",
                           "# \xE9t\xE9\nTITLE \"A # B 1 2 3\"\n\nLUT_1D_SIZE\t2 # rows\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX "
                           "1.0 1.0 1.0\n\t.25\t+0.5  1.\n# last\n0 1.25E-1 1 \n"}) {
    EXPECT_EQ(parse(text).entries, clean) << text;
  }
}

TEST(CubeText, ADecimalCommaLocaleChangesNothing) {
  const Scratch scratch;
  if (run_program({"localedef", "-i", "de_DE", "-f", "ISO-8859-1", scratch.path("de_DE")}).status != 0) {
    GTEST_SKIP() << "No locale sources";
  }
  g_setenv("LOCPATH", scratch.path().c_str(), TRUE);
  const std::locale before = std::locale::global(std::locale("de_DE"));
  const std::string half = std::to_string(0.5);
  const std::vector<float> entries = parse("LUT_1D_SIZE 2\n0.25 0.5 1\n0 0.125 1\n").entries;
  std::locale::global(before);
  g_unsetenv("LOCPATH");
  EXPECT_TRUE(half.starts_with("0,5"));
  EXPECT_EQ(entries, (std::vector<float>{0.25, 0.5, 1, 0, 0, 0.125, 1, 0}));
}

TEST(CubeText, FaultsNameFileLineAndCause) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "grade.cube:1: no LUT_1D_SIZE"},
           {"LUT_3D_SIZE 2\n0 0 0\n1 0 0\n", "grade.cube:3: the table ends after 2 of 8 rows"},
           {"# big\nLUT_3D_SIZE 257\n", "grade.cube:2: the size \"257\""},
           {"LUT_1D_SIZE 2\n0 0\n", "grade.cube:2: a number is missing"},
           {"LUT_1D_SIZE 2\n0,5 0 0\n", "grade.cube:2: \"0,5\" is not a number"},
           {"LUT_1D_SIZE 2\nnan 0 0\n", "grade.cube:2: \"nan\" is not a number"},
           {kInverts + "0 0 0\n", "grade.cube:4: more than the 2 rows"},
           {"DOMAIN_MAX 0 1 1\n" + kInverts, "the domain's maximum"},
           {std::string("L\0U\0", 4), "grade.cube:1: this is not ASCII"},
           {std::string(5000, '1'), "grade.cube:1: the line is longer"}}) {
    EXPECT_TRUE(says_once({refusal(text)}, message));
  }
}

}  // namespace
}  // namespace test::color_table_test
