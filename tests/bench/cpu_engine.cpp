#include <hwy/targets.h>

#include <thread>

#include "cpu/engine.h"
#include "tests/bench/bench.h"
#include "tests/support/machine.h"

namespace bench {
namespace {

double time_engine(const Video& input, const Video& output, int threads, const tonemap::Settings& settings = {}) {
  std::vector<Bytes> inputs(kRotatedFrames);
  for (int index = 0; index < kRotatedFrames; ++index) inputs[index] = make_frame(input, index);
  Bytes written(test::Layout(output).size_bytes);
  const auto engine = tonemap::cpu::make_engine(config_of(input, output, threads));
  return time_frames(kRotatedFrames, [&](int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      engine->process({.input = frame_at(inputs[frame % kRotatedFrames].data(), input),
                       .output = frame_at(written.data(), output),
                       .elapsed_seconds = 1.0 / 30},
                      settings);
    }
  });
}

// With the time to start and to read the frames taken off. 0 if there is no FFmpeg with zscale.
double time_ffmpeg(const Video& input) {
  const test::Scratch scratch;
  const Bytes frame = make_frame(input);
  const std::string path = scratch.write("frame.yuv", {frame.begin(), frame.end()});
  const std::string command =
      "ffmpeg -filter_threads 1 -threads 1 -stream_loop $2 -f rawvideo -pix_fmt yuv420p10le -s 1920x1080 -i \"$0\" "
      "-vf \"$1\" -f null -";
  const std::string tone_mapping =
      "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc:range=tv,"
      "zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,tonemap=hable:desat=0,"
      "zscale=t=bt709:m=bt709:r=tv,format=yuv420p";
  bool works = true;
  const auto time_filter = [&](const std::string& filter) {
    return time_frames(30, [&](int frames) {
      works = works && test::run_program({"sh", "-c", command, path, filter, std::to_string(frames - 1)}).status == 0;
    });
  };
  const double microseconds = time_filter(tone_mapping) - time_filter("null");
  return works ? microseconds : 0;
}

}  // namespace

void run_cpu_engine() {
  const Video hd{"I420_10LE", 1920, 1080, test::kPq, "mpeg2"};
  const double ffmpeg = time_ffmpeg(hd);
  const double usual = time_engine(hd, hd.as("I420"), 1);
  if (ffmpeg > 0) report("FFmpeg `zscale` and `tonemap`, 1080p", ffmpeg);
  report("CPU, one thread, 1080p I420_10LE PQ", usual, ffmpeg > 0 ? "FFmpeg" : "", ffmpeg);
  if ((hwy::SupportedTargets() & HWY_AVX2) != 0) {
    hwy::SetSupportedTargetsForTest(HWY_AVX2);
    report("The same with AVX2 only", time_engine(hd, hd.as("I420"), 1), ffmpeg > 0 ? "FFmpeg" : "", ffmpeg);
    hwy::SetSupportedTargetsForTest(0);
  }
  for (const std::string format : {"YUY2", "NV12"}) {
    report("CPU, one thread, `adaptive`, 1080p " + format, time_engine(hd.as(format), hd.as(format), 1), "PQ", usual);
  }
  report("CPU, one thread, 256 probes of 1024 pixels", time_engine(hd, hd.as("I420"), 1, with_probes(hd, 256, 1024)),
         "PQ", usual);
  report("CPU, one thread, `equalize`, 1080p PQ",
         time_engine(hd, hd.as("I420"), 1, {.method = tonemap::Method::kEqualize}), "PQ", usual);
  const Video camera = hd.as("NV12").sized(1280, 720);
  report("CPU, two threads, `denoise=1`, 720p NV12", time_engine(camera, camera, 2, {.denoise = 1}),
         "30 frames a second", 1e6 / 30);
  if (std::thread::hardware_concurrency() < 8) return;
  const double alone = time_engine(kUhd, kUhd.as("NV12"), 1);
  report("CPU, one thread, 4K", alone);
  report("CPU, 8 threads, 4K", time_engine(kUhd, kUhd.as("NV12"), 8), "one thread", alone);
}

}  // namespace bench
