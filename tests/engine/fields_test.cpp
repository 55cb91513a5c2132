// Interlaced frames, whose fields must stay apart and whole through every crop, scale and turn.
#include "tests/support/backends.h"

namespace test::fields_test {
namespace {

TEST_BOTH_ENGINES(Fields);

Video interlaced(const std::string& format, int width, int height) {
  Video video{format, width, height};
  video.interlaced = true;
  return video;
}

Bytes written_over(std::uint8_t poison, const Picture& codes, const Video& input, const Video& output,
                   const std::string& properties) {
  Direct engine(properties, input, output);
  Bytes source = pack(codes, input, Layout(input));
  Bytes target(Layout(output).size_bytes, poison);
  engine.process(source, Layout(input), target, Layout(output));
  return pack(unpack(target, output, Layout(output)), output, Layout(output));
}

TEST_P(Fields, EverySampleIsWrittenAtEveryHeight) {
  for (const std::string format : {"NV12", "I420", "P010_10LE", "YUY2", "RGBx"}) {
    for (const std::string properties : {"method=none", "method=adaptive", "blur=1 sharpen=1", "video-direction=vert",
                                         "add-borders=false denoise=1"}) {
      for (const int input_rows : {22, 24}) {
        for (const int rows : {2, 3, 4, 5, 6, 7, 10, 22, 23, 24, 30}) {
          const Video input = interlaced("I420", 32, input_rows);
          const Video output = interlaced(format, 32 * rows / input_rows, rows);
          const Picture white = input.encode(flat(input, kWhiteNits));
          const Bytes first = written_over(0, white, input, output, with(properties));
          ASSERT_EQ(first, written_over(0xFF, white, input, output, with(properties)))
              << output.caps() << " " << properties;
        }
      }
    }
  }
}

TEST_P(Fields, EachKeepsItsColoursInAFlip) {
  for (const int rows : {484, 485, 486, 487}) {
    const Video video = interlaced("NV12", 64, rows);
    Picture codes = video.encode(flat(video, 50));
    for (const int plane : {0, 1}) {
      codes[plane].each([&](int x, int y) { codes[plane].at(x, y) = y % 2 == 0 ? 100 : 160; });
    }
    const Picture flipped = render(codes, video, video, "method=none video-direction=vert");
    for (int y = 0; y < flipped[1].height; ++y) {
      ASSERT_EQ(flipped[1].at(9, y), flipped[0].at(9, y % 2)) << y << " of " << rows;
    }
  }
}

TEST_P(Fields, ACropFromAnOddRowCopiesItsRows) {
  const Video input = interlaced("GRAY8", 32, 16).as("GRAY8", "1:4:5:1");
  const Picture ramp{Plane::of(32, 16, [](int, int y) { return 10.0 * y; })};
  const Picture part = render(ramp, input, input.sized(32, 8), "method=none crop=<0,1,32,8>");
  for (int y = 0; y < 8; ++y) EXPECT_EQ(part[0].at(5, y), 10 * (y + 1));
}

}  // namespace
}  // namespace test::fields_test
