// Takes arrays from Python by DLPack, on the host or on a GPU.
#pragma once

#include <nanobind/ndarray.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tonemap::python {

namespace nb = nanobind;

inline constexpr int kMostAxes = 3;

// A view of someone else's memory.
struct Array {
  std::uint8_t* data = nullptr;
  int axes = 0;
  std::array<std::int64_t, kMostAxes> shape{};
  std::array<std::int64_t, kMostAxes> strides{};  // in elements
  nb::dlpack::dtype type;
  bool on_device = false;
  int device_id = 0;
  // A stack of frames has one more axis, before those of `shape`.
  std::optional<std::int64_t> frames;
  std::int64_t frame_stride = 0;

  Array frame(std::size_t index) const {
    Array one = *this;
    one.data += static_cast<std::int64_t>(index) * frame_stride * element_bytes();
    one.frames.reset();
    return one;
  }

  // Like the shape in Python, it starts with the number of frames if this is a stack.
  std::vector<std::int64_t> full_shape() const;

  int element_bytes() const { return type.bits / 8; }
  bool is_float() const { return type.code == static_cast<std::uint8_t>(nb::dlpack::dtype_code::Float); }
};

// As Python writes them: (1080, 1920) and uint16.
std::string shape_text(const Array& array);
std::string type_text(nb::dlpack::dtype type);

// An object that can hand out an array. The stream of a call depends on all its arrays, so they are first looked at,
// and then taken. All of it needs the GIL.
class ArraySource {
 public:
  // `role` names the argument in messages.
  ArraySource(nb::handle object, const char* role, bool is_stack = false);

  // The stream on which the array's library is now working, if it is on a GPU and tells.
  std::optional<void*> current_stream() const { return current_stream_; }

  // The producer orders its work on a device array before what is next queued on `stream`.
  Array take(void* stream, bool is_written);

  // After take(), whether this must live until the stream has used the array. A library that works on the same stream
  // does not reuse the memory any sooner.
  bool must_outlive_work() const { return on_device_ && taken_.is_valid(); }

 private:
  void look_by_exchange_api();
  void look_by_method();
  nb::object exported_on(void* stream) const;

  nb::object object_;
  const char* role_;
  bool is_stack_;
  bool on_device_ = false;
  int device_id_ = 0;
  std::optional<Array> view_;
  std::optional<void*> current_stream_;
  nb::ndarray<nb::ro> taken_;
};

}  // namespace tonemap::python
