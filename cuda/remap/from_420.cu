// The remaps of HDR from 4:2:0 to 4:2:0, which most video takes.
#include "cuda/io/aligned_writer.cuh"
#include "cuda/remap/remap.cuh"

namespace tonemap::cuda {

bool Remap::launch_420() const {
  using Words = AlignedReader<std::uint16_t, true>;
  using ToBytes = AlignedWriter<Target420::kBytes>;
  using ToAny = AlignedWriter<Target420::kAny>;
  return launch_with<Words, shaders::Pq, ToBytes, 768>("remap/pq-420") ||
         launch_with<Words, shaders::Pq, ToAny, 768>("remap/pq-420-any") ||
         launch_with<Words, shaders::Hlg, ToBytes, 768>("remap/hlg-420") ||
         launch_with<Words, shaders::Dolby, ToBytes, 768>("remap/dolby-5-420") ||
         launch_with<Words, shaders::DolbyPhone, ToBytes>("remap/dolby-8-420") ||
         launch_with<Words, shaders::PqLocal, AlignedWriter<Target420::kByteChroma>>("remap/pq-local-420") ||
         launch_with<Words, shaders::PqCube, ToBytes>("remap/pq-cube-420") ||
         launch_with<Words, shaders::PqEqualize, ToBytes, 768>("remap/pq-equalize-420") ||
         launch_with<Words, shaders::PqToHdr, ToAny, 768>("remap/pq-to-hdr-420");
}

}  // namespace tonemap::cuda
