// The native half of cudatonemap.map_batch().
#pragma once

#include <span>

#include "python/native/planes.h"
#include "python/native/tone_mapper.h"

namespace tonemap::python {

// Calls `body(index)` for each frame. An error keeps its type, and gains the index.
template <class Body>
void for_each_frame(std::size_t count, const Body& body) {
  std::size_t index = 0;
  try {
    for (; index < count; ++index) body(index);
  } catch (const DeviceError&) {
    throw;
  } catch (const nb::builtin_exception& cause) {
    throw nb::builtin_exception(cause.type(), about_batch_frame(index, cause.what()).c_str());
  } catch (const StrideError& cause) {
    throw StrideError(about_batch_frame(index, cause.what()));
  } catch (const std::runtime_error& cause) {
    throw std::runtime_error(about_batch_frame(index, cause.what()));
  }
}

// `frames` and `out` are each a tuple or one stacked array, and `out` may be None. `mappers` and `tags` have an item
// for each frame. Without `out`, the result is a stack if the pictures are alike, and otherwise a list.
nb::object map_batch(Call& call, std::span<ToneMapper* const> mappers, nb::handle frames,
                     std::span<const FrameTags> tags, nb::handle out);

}  // namespace tonemap::python
