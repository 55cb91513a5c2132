#include "python/native/array.h"

#include <nanobind/stl/pair.h>

#include <span>
#include <stdexcept>

#include "mapper/devices.h"

namespace tonemap::python {
namespace {

// DLPack's DLPackExchangeAPI, a table of C functions that PyTorch puts on its tensor type. It saves the several
// microseconds of a call of __dlpack__.
struct ExchangeApi {
  std::uint32_t major_version;
  std::uint32_t minor_version;
  const void* older_api;
  std::array<void (*)(), 3> managed_tensor_functions;
  int (*view_of_object)(void* object, nb::dlpack::dltensor* view);  // may be null
  int (*current_stream)(std::int32_t device_type, std::int32_t device_id, void** stream);
};

const ExchangeApi* exchange_api_of(nb::handle object) {
  // Python caches a type's attributes only under interned names.
  static const nb::handle kAttribute = PyUnicode_InternFromString("__dlpack_c_exchange_api__");
  const nb::object capsule = nb::getattr(object.type(), kAttribute, nb::none());
  constexpr const char* kCapsuleName = "dlpack_exchange_api";
  if (PyCapsule_IsValid(capsule.ptr(), kCapsuleName) == 0) return nullptr;
  const auto* api = static_cast<const ExchangeApi*>(PyCapsule_GetPointer(capsule.ptr(), kCapsuleName));
  return api->major_version == nb::dlpack::major_version && api->view_of_object != nullptr ? api : nullptr;
}

bool is_on_device(int device_type, const char* role) {
  if (device_type == nb::device::cpu::value || device_type == nb::device::cuda_host::value) return false;
  if (device_type == nb::device::cuda::value || device_type == nb::device::cuda_managed::value) return true;
  throw std::runtime_error(std::string(role) + " is on a device of DLPack type " + std::to_string(device_type) +
                           ", which is neither the CPU nor a CUDA GPU");
}

std::string tuple_text(std::span<const std::int64_t> numbers) {
  std::string text;
  for (const std::int64_t number : numbers) text += (text.empty() ? "" : ", ") + std::to_string(number);
  return "(" + text + (numbers.size() == 1 ? ",)" : ")");
}

// `strides` is null for a contiguous array.
Array array_of(const void* data, std::span<const std::int64_t> shape, const std::int64_t* strides,
               nb::dlpack::dtype type, nb::dlpack::device device, const char* role) {
  if (shape.size() < 2 || shape.size() > kMostAxes) {
    throw std::runtime_error(std::string(role) + " has the shape " + tuple_text(shape) +
                             ", but a picture or a plane has two or three axes");
  }
  Array array{.data = static_cast<std::uint8_t*>(const_cast<void*>(data)),
              .axes = static_cast<int>(shape.size()),
              .type = type,
              .on_device = is_on_device(device.device_type, role),
              .device_id = device.device_id};
  std::int64_t packed_stride = 1;
  for (int axis = array.axes - 1; axis >= 0; --axis) {
    // A picture has at most four samples for each pixel of a row, and three planes one below the other.
    if (shape[axis] < 1 || shape[axis] > std::int64_t{4} * kMaxSidePixels) {
      throw std::runtime_error(std::string(role) + " has the shape " + tuple_text(shape) +
                               ", but a side must be 1 to " + std::to_string(kMaxSidePixels) + " pixels");
    }
    array.shape.at(axis) = shape[axis];
    // The stride of an axis with one element may be anything.
    array.strides.at(axis) = strides == nullptr || shape[axis] == 1 ? packed_stride : strides[axis];
    packed_stride *= shape[axis];
  }
  return array;
}

Array stack_of(const void* data, std::span<const std::int64_t> shape, const std::int64_t* strides,
               nb::dlpack::dtype type, nb::dlpack::device device, const char* role) {
  if (shape.size() < 3 || shape.size() > kMostAxes + 1) {
    throw std::runtime_error(std::string(role) + " has the shape " + tuple_text(shape) +
                             ", but a stack of frames has three or four axes");
  }
  Array array = array_of(data, shape.subspan(1), strides == nullptr ? nullptr : strides + 1, type, device, role);
  array.frames = shape[0];
  array.frame_stride = strides == nullptr ? array.shape[0] * array.strides[0] : strides[0];
  return array;
}

}  // namespace

std::vector<std::int64_t> Array::full_shape() const {
  std::vector<std::int64_t> all(shape.begin(), shape.begin() + axes);
  if (frames) all.insert(all.begin(), *frames);
  return all;
}

std::string shape_text(const Array& array) { return tuple_text(array.full_shape()); }

std::string type_text(nb::dlpack::dtype type) {
  constexpr std::array kKinds{"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  return (type.code < kKinds.size() ? kKinds.at(type.code) : "float") + std::to_string(type.bits);
}

ArraySource::ArraySource(nb::handle object, const char* role, bool is_stack)
    : object_(nb::borrow(object)), role_(role), is_stack_(is_stack) {
  look_by_exchange_api();
  if (!view_) look_by_method();
}

void ArraySource::look_by_exchange_api() {
  const ExchangeApi* api = exchange_api_of(object_);
  if (api == nullptr) return;
  nb::dlpack::dltensor tensor;
  if (api->view_of_object(object_.ptr(), &tensor) != 0) throw nb::python_error();
  view_ = (is_stack_ ? stack_of : array_of)(static_cast<std::uint8_t*>(tensor.data) + tensor.byte_offset,
                                            {tensor.shape, static_cast<std::size_t>(tensor.ndim)}, tensor.strides,
                                            tensor.dtype, tensor.device, role_);
  on_device_ = view_->on_device;
  device_id_ = view_->device_id;
  if (!on_device_) return;
  void* stream = nullptr;
  if (api->current_stream(tensor.device.device_type, tensor.device.device_id, &stream) != 0) throw nb::python_error();
  current_stream_ = stream != nullptr ? stream : legacy_stream();
}

void ArraySource::look_by_method() {
  const nb::object find_device = nb::getattr(object_, "__dlpack_device__", nb::none());
  if (find_device.is_none()) {
    throw nb::type_error(
        (std::string(role_) + " is of type " + nb::inst_name(object_).c_str() + ", which is no array with DLPack")
            .c_str());
  }
  const auto [device_type, device_id] = nb::cast<std::pair<int, int>>(find_device());
  on_device_ = is_on_device(device_type, role_);
  device_id_ = device_id;
}

nb::object ArraySource::exported_on(void* stream) const {
  const nb::object method = object_.attr("__dlpack__");
  const nb::int_ handle(reinterpret_cast<std::uintptr_t>(stream));
  try {
    return method(nb::arg("stream") = handle);
  } catch (const nb::python_error& refusal) {
    // A read-only array can be exported only with max_version, which older producers do not take.
    if (refusal.matches(PyExc_BufferError)) {
      return method(nb::arg("stream") = handle,
                    nb::arg("max_version") = nb::make_tuple(nb::dlpack::major_version, nb::dlpack::minor_version));
    }
    if (!refusal.matches(PyExc_NotImplementedError)) throw;
  }
  // A producer that takes no stream works on the legacy default one.
  nb::object capsule = method();
  if (stream != legacy_stream()) order_streams(open_device(device_id_), legacy_stream(), stream);
  return capsule;
}

Array ArraySource::take(void* stream, bool is_written) {
  if (view_ && (!on_device_ || current_stream_ == stream)) return *view_;
  nb::object offered = object_;
  // PyTorch and CuPy export an array only while its GPU is the current one.
  if (on_device_) with_device_current(open_device(device_id_), [&] { offered = exported_on(stream); });
  nb::ndarray<> writable;
  if (!(is_written ? nb::try_cast(offered, writable, false) : nb::try_cast(offered, taken_, false))) {
    throw nb::type_error((std::string(role_) + (is_written ? " is read-only, or" : "") +
                          " has a dtype, a byte order or strides that DLPack cannot describe")
                             .c_str());
  }
  if (is_written) taken_ = nb::ndarray<nb::ro>(writable);
  return (is_stack_ ? stack_of : array_of)(taken_.data(), {taken_.shape_ptr(), taken_.ndim()}, taken_.stride_ptr(),
                                           taken_.dtype(), {taken_.device_type(), taken_.device_id()}, role_);
}

}  // namespace tonemap::python
