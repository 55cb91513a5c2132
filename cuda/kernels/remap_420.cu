// The remaps from 4:2:0 to 4:2:0, which most video takes.
#include "cuda/io/aligned_writer.cuh"
#include "cuda/kernels/remap.cuh"

namespace tonemap::cuda {

bool Remap::launch_420() const {
  using Bytes = AlignedReader<std::uint8_t, true>;
  using Words = AlignedReader<std::uint16_t, true>;
  return launch_with<Words, shaders::Pq, AlignedWriter<Target420::kBytes>, 768>() ||
         launch_with<Words, shaders::Hlg, AlignedWriter<Target420::kBytes>, 768>() ||
         launch_with<Words, shaders::PqLocal, AlignedWriter<Target420::kByteChroma>>() ||
         launch_with<Words, shaders::Video, AlignedWriter<Target420::kAny>>() ||
         launch_with<Bytes, shaders::Camera, AlignedWriter<Target420::kAny>>();
}

}  // namespace tonemap::cuda
