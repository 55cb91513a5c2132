// The remap's kernels, compiled as one for the same reason as cuda/kernels.cu.
#include "cuda/remap/from_420.cu"
#include "cuda/remap/from_cameras.cu"
#include "cuda/remap/from_vectors.cu"
#include "cuda/remap/in_halves.cu"
#include "cuda/remap/remap.cu"
