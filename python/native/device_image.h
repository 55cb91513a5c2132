// A picture or a stack of them in device memory, which other libraries take by DLPack.
#pragma once

#include <memory>

#include "mapper/devices.h"
#include "python/native/array.h"

namespace tonemap::python {

class DeviceImage {
 public:
  // Allocates an array of the shape, strides and type of `like`, which is to be written on `stream`. `stream_owner`
  // keeps that stream alive.
  DeviceImage(const Array& like, int device_id, void* stream, nb::object stream_owner);

  const Array& array() const { return array_; }

  // Python's __dlpack__. It orders the consumer's stream after the one that writes the picture.
  nb::object to_dlpack(std::optional<std::intptr_t> consumer_stream, const nb::kwargs& options) const;

 private:
  Device device_;
  void* stream_;
  nb::object stream_owner_;
  std::shared_ptr<void> memory_;
  Array array_;
};

}  // namespace tonemap::python
