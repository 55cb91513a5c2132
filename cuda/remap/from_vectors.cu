// The remaps between any two usual formats.
#include "cuda/io/float_writer.cuh"
#include "cuda/io/vector_reader.cuh"
#include "cuda/io/vector_writer.cuh"
#include "cuda/remap/remap.cuh"

namespace tonemap::cuda {

bool Remap::launch_vectors() const {
  return launch_with<VectorReader<Families::kYuv>, shaders::Hdr, VectorWriter, 768>("remap/hdr-yuv") ||
         launch_with<VectorReader<Families::kRgb>, shaders::LinearRgb, VectorWriter>("remap/linear-rgb") ||
         launch_with<VectorReader<Families::kAll>, shaders::AnyColor, VectorWriter>("remap/color") ||
         launch_with<VectorReader<Families::kYuv>, shaders::Hdr, FloatWriter>("remap/hdr-yuv-floats") ||
         launch_with<VectorReader<Families::kAll>, shaders::AnyColor, FloatWriter>("remap/color-floats");
}

}  // namespace tonemap::cuda
