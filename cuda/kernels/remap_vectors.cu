// The remaps between any two usual formats.
#include "cuda/io/mosaic_reader.cuh"
#include "cuda/io/vector_writer.cuh"
#include "cuda/kernels/remap.cuh"

namespace tonemap::cuda {

bool Remap::launch_vectors() const {
  return launch_with<VectorReader<Families::kGrey>, shaders::Grey, VectorWriter>() ||
         launch_with<VectorReader<Families::kAll>, shaders::Color, VectorWriter>() ||
         launch_with<VectorMosaicReader, shaders::Mosaic, VectorWriter>();
}

}  // namespace tonemap::cuda
