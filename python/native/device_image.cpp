#include "python/native/device_image.h"

#include <utility>
#include <vector>

namespace tonemap::python {

DeviceImage::DeviceImage(const Array& like, int device_id, void* stream, nb::object stream_owner)
    : device_(open_device(device_id)),
      stream_(stream),
      stream_owner_(std::move(stream_owner)),
      memory_(allocate_on(device_, like.frames.value_or(1) * like.frame_stride * like.element_bytes(), stream)),
      array_(like) {
  array_.data = static_cast<std::uint8_t*>(memory_.get());
  array_.on_device = true;
  array_.device_id = device_id;
}

nb::object DeviceImage::to_dlpack(std::optional<std::intptr_t> consumer_stream, const nb::kwargs& options) const {
  constexpr std::intptr_t kNoOrdering = -1;
  const std::intptr_t handle = consumer_stream.value_or(0);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): DLPack passes a stream as an integer
  void* consumer = handle == 0 ? legacy_stream() : reinterpret_cast<void*>(handle);
  if (handle < kNoOrdering) throw std::runtime_error("The stream " + std::to_string(handle) + " is no CUDA stream");
  if (handle != kNoOrdering && consumer != stream_) order_streams(device_, stream_, consumer);

  auto share = std::make_unique<std::shared_ptr<void>>(memory_);
  const nb::capsule owner(share.release(),
                          [](void* held) noexcept { delete static_cast<std::shared_ptr<void>*>(held); });
  const std::vector<std::int64_t> sides = array_.full_shape();
  const std::vector<std::size_t> shape(sides.begin(), sides.end());
  std::vector<std::int64_t> strides(array_.strides.begin(), array_.strides.begin() + array_.axes);
  if (array_.frames) strides.insert(strides.begin(), array_.frame_stride);
  const nb::ndarray<nb::array_api> view(array_.data, shape.size(), shape.data(), owner, strides.data(), array_.type,
                                        nb::device::cuda::value, device_.id);
  return nb::cast(view).attr("__dlpack__")(**options);
}

}  // namespace tonemap::python
