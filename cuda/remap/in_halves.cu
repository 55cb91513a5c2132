// The remaps from PQ and HLG to 8-bit Y'CbCr in half precision.
#include "cuda/io/vector_reader.cuh"
#include "cuda/io/vector_writer.cuh"
#include "cuda/remap/half_shader.cuh"
#include "cuda/remap/remap.cuh"

namespace tonemap::cuda {

bool Remap::launch_halves() const {
  using Words = AlignedReader<std::uint16_t, true>;
  return queue.has_quick_halves &&
         (launch_with<Words, HalfShader<true>, AlignedWriter<Target420::kBytes>, 1024>("remap/halves-420") ||
          launch_with<VectorReader<Families::kYuv>, HalfShader<true>, VectorWriter, 1024>("remap/halves-yuv"));
}

}  // namespace tonemap::cuda
