// All kernels other than the remap and the scaling, compiled as one unit, because nvcc spends longer on their headers
// than on any one of them.
#include "cuda/kernels/convolution.cu"
#include "cuda/kernels/copy.cu"
#include "cuda/kernels/equalize.cu"
#include "cuda/kernels/inspect.cu"
#include "cuda/kernels/measure.cu"
#include "cuda/kernels/place.cu"
#include "cuda/kernels/scene.cu"
#include "cuda/kernels/sensor.cu"
#include "cuda/kernels/sensor_samples.cu"
#include "cuda/kernels/sharpen.cu"
#include "cuda/runtime/device.cu"
