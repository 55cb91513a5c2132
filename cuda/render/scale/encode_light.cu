// Encodes scaled display light, and writes it in any format.
#include "cuda/render/scale/scaled_light.cuh"
#include "cuda/runtime/launch.cuh"

namespace tonemap::cuda {
namespace {

constexpr int kEncodeLightThreads = 128;

// A thread encodes and writes one run in each of two rows.
struct EncodeLight {
  static constexpr int kThreads = kEncodeLightThreads;
  static constexpr int kBlocks = 0;
  ScaledLight light;
  LightEncoding encoding;

  __device__ __forceinline__ void operator()() const {
    const Picture& picture = encoding.target.picture;
    const int block = (block_index() * kEncodeLightThreads) + thread_index();
    const Point at{block % light.runs_per_row * kTileRunPixels, block / light.runs_per_row * 2};
    prefetch_parameters(encoding);
    wait_for_previous_kernel();
    AnyWriter<kTileRunPixels> writer(encoding.target, {}, at.x, at.y);
#pragma unroll 1
    for (int y = at.y; y < min(at.y + 2, picture.height()); ++y) {
      Color left{};
      if (picture.smooths_chroma && at.x > 0) {
        const auto [red, green, blue] = light_of(light.at(at.x - 1, y), encoding.light_per_half);
        left =
            lanes::encode_resampled(encoding.encode, Color{red.values.back(), green.values.back(), blue.values.back()});
      }
      writer.write_row(y - at.y,
                       lanes::encode_resampled(encoding.encode, light_of(light.at(at.x, y), encoding.light_per_half)),
                       left, Floats<kTileRunPixels>(1));
    }
  }
};

}  // namespace

void launch_encode_light(const Queue& queue, const ScaledLight& light, const LightEncoding& encoding) {
  const int threads = light.runs_per_row * ceil_div(encoding.target.picture.height(), 2);
  launch_work(queue, "encode-light", EncodeLight{light, encoding}, ceil_div(threads, kEncodeLightThreads));
}

}  // namespace tonemap::cuda
