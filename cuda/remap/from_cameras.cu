// The remaps of live cameras, at their default settings.
#include "cuda/io/mosaic_reader.cuh"
#include "cuda/io/vector_reader.cuh"
#include "cuda/io/vector_writer.cuh"
#include "cuda/remap/remap.cuh"

namespace tonemap::cuda {

bool Remap::launch_cameras() const {
  return launch_with<AlignedReader<std::uint8_t, true>, shaders::Camera, AlignedWriter<Target420::kAny>>(
             "remap/sdr-420") ||
         launch_with<VectorReader<Families::kYuv>, shaders::Camera, VectorWriter>("remap/sdr-yuv") ||
         launch_with<VectorReader<Families::kRgb>, shaders::RgbCamera, VectorWriter>("remap/sdr-rgb") ||
         launch_with<VectorReader<Families::kGrey>, shaders::Thermal, VectorWriter, 768>("remap/thermal") ||
         launch_with<VectorReader<Families::kGrey>, shaders::Grey, VectorWriter, 768>("remap/grey") ||
         launch_with<VectorMosaicReader, shaders::Mosaic, AlignedWriter<Target420::kAny>>("remap/bayer-420") ||
         launch_with<VectorMosaicReader, shaders::Mosaic, VectorWriter>("remap/bayer");
}

}  // namespace tonemap::cuda
