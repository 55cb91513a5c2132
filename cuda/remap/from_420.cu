// The remaps of HDR from 4:2:0 to 4:2:0, which most video takes.
#include "cuda/io/aligned_writer.cuh"
#include "cuda/remap/remap.cuh"

namespace tonemap::cuda {

bool Remap::launch_420() const {
  using Words = AlignedReader<std::uint16_t, true>;
  using ToBytes = AlignedWriter<Target420::kBytes>;
  using ToAny = AlignedWriter<Target420::kAny>;
  return launch_with<Words, shaders::Pq, ToBytes, 768>() || launch_with<Words, shaders::Pq, ToAny, 768>() ||
         launch_with<Words, shaders::Hlg, ToBytes, 768>() || launch_with<Words, shaders::Dolby, ToBytes, 768>() ||
         launch_with<Words, shaders::DolbyPhone, ToBytes, 768>() ||
         launch_with<Words, shaders::PqLocal, AlignedWriter<Target420::kByteChroma>>() ||
         launch_with<Words, shaders::PqCube, ToBytes>() || launch_with<Words, shaders::PqEqualize, ToBytes, 768>() ||
         launch_with<Words, shaders::PqToHdr, ToAny, 768>();
}

}  // namespace tonemap::cuda
