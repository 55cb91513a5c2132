// A V4L2 capture device in user space. Preloaded, it stands in for /dev/video0, so that the real v4l2src can be tested.
// The device is a plain file, which v4l2src polls and maps by itself; only its type and its ioctls are made up.
// Both spellings of stat() and open() are defined, so neither may be renamed to the other.
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE

#include "tests/support/camera/mock_v4l2.h"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <string_view>
#include <thread>

namespace test {
namespace {

constexpr std::string_view kDevicePath = "/dev/video0";
constexpr v4l2_fract kFrameSeconds{1, 30};
constexpr std::uint32_t kFaultyFrame = 2;
constexpr std::uint32_t kSkippedFrames = 3;
constexpr std::uint32_t kMissingBytes = 100;

const char* file_behind(const char* path) {
  return path == kDevicePath ? std::getenv(kMockCameraVariable) : path;  // NOLINT(concurrency-mt-unsafe): none sets it
}

class MockDevice {
 public:
  void open(int descriptor) {
    is_open_ = pread(descriptor, &header_, sizeof header_, 0) == sizeof header_ && fstat(descriptor, &file_) == 0;
  }

  // By its file, as v4l2src duplicates the descriptor.
  bool owns(int descriptor) const {
    struct stat file{};
    return is_open_ && fstat(descriptor, &file) == 0 && file.st_dev == file_.st_dev && file.st_ino == file_.st_ino;
  }

  // Returns 0 or an errno value.
  int control(unsigned request, void* argument) {
    switch (request) {
      case VIDIOC_QUERYCAP:
        return describe(*static_cast<v4l2_capability*>(argument));
      case VIDIOC_ENUMINPUT:
        static_cast<v4l2_input*>(argument)->type = V4L2_INPUT_TYPE_CAMERA;
        return only_first(static_cast<v4l2_input*>(argument)->index);
      case VIDIOC_G_INPUT:
        *static_cast<int*>(argument) = 0;
        return 0;
      case VIDIOC_ENUM_FMT:
        static_cast<v4l2_fmtdesc*>(argument)->pixelformat = header_.fourcc;
        return only_first(static_cast<v4l2_fmtdesc*>(argument)->index);
      case VIDIOC_ENUM_FRAMESIZES:
        return describe(*static_cast<v4l2_frmsizeenum*>(argument));
      case VIDIOC_ENUM_FRAMEINTERVALS:
        return describe(*static_cast<v4l2_frmivalenum*>(argument));
      case VIDIOC_G_FMT:
      case VIDIOC_S_FMT:
      case VIDIOC_TRY_FMT:
        return describe(static_cast<v4l2_format*>(argument)->fmt.pix);
      case VIDIOC_G_PARM:
      case VIDIOC_S_PARM:
        static_cast<v4l2_streamparm*>(argument)->parm.capture = {V4L2_CAP_TIMEPERFRAME, 0, kFrameSeconds};
        return 0;
      case VIDIOC_REQBUFS:
        return static_cast<v4l2_requestbuffers*>(argument)->memory == V4L2_MEMORY_MMAP ? 0 : EINVAL;
      case VIDIOC_QUERYBUF:
        return describe(*static_cast<v4l2_buffer*>(argument));
      case VIDIOC_QBUF:
        return enqueue(*static_cast<v4l2_buffer*>(argument));
      case VIDIOC_DQBUF:
        return dequeue(*static_cast<v4l2_buffer*>(argument));
      case VIDIOC_STREAMON:
        return 0;
      case VIDIOC_STREAMOFF:
        return stop();
      default:
        return ENOTTY;
    }
  }

 private:
  static int only_first(std::uint32_t index) { return index == 0 ? 0 : EINVAL; }

  static int describe(v4l2_capability& device) {
    constexpr std::uint32_t kAbilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
    device = {.driver = "mock", .capabilities = kAbilities | V4L2_CAP_DEVICE_CAPS, .device_caps = kAbilities};
    return 0;
  }

  int describe(v4l2_frmsizeenum& size) const {
    size.type = V4L2_FRMSIZE_TYPE_DISCRETE;
    size.discrete = {header_.width, header_.height};
    return only_first(size.index);
  }

  static int describe(v4l2_frmivalenum& interval) {
    interval.type = V4L2_FRMIVAL_TYPE_DISCRETE;
    interval.discrete = kFrameSeconds;
    return only_first(interval.index);
  }

  // The USB video driver tags every format as sRGB.
  int describe(v4l2_pix_format& format) const {
    format = {header_.width,        header_.height,      header_.fourcc,      V4L2_FIELD_NONE,
              header_.stride_bytes, header_.frame_bytes, V4L2_COLORSPACE_SRGB};
    return 0;
  }

  // All buffers map the one frame.
  int describe(v4l2_buffer& buffer) const {
    buffer.length = header_.frame_bytes;
    buffer.m.offset = kMockFrameOffset;
    return 0;
  }

  int enqueue(v4l2_buffer& buffer) {
    const std::scoped_lock lock(mutex_);
    queued_.push_back(buffer.index);
    buffer.flags = V4L2_BUF_FLAG_QUEUED | V4L2_BUF_FLAG_MAPPED;
    has_queued_.notify_one();
    return 0;
  }

  int dequeue(v4l2_buffer& buffer) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1000 * kFrameSeconds.numerator / kFrameSeconds.denominator));
    std::unique_lock lock(mutex_);
    if (!has_queued_.wait_for(lock, std::chrono::seconds(10), [&] { return !queued_.empty(); })) return EIO;
    buffer.index = queued_.front();
    queued_.pop_front();
    const CameraFault fault = sequence_ == kFaultyFrame ? header_.fault : CameraFault::kNone;
    const bool is_lost = fault == CameraFault::kLostFrames;
    buffer.bytesused = is_lost ? 0 : header_.frame_bytes - (fault == CameraFault::kShortFrame ? kMissingBytes : 0);
    buffer.flags = V4L2_BUF_FLAG_MAPPED | (is_lost ? V4L2_BUF_FLAG_ERROR : 0);
    buffer.field = V4L2_FIELD_NONE;
    buffer.sequence = sequence_;
    sequence_ += 1 + (is_lost ? kSkippedFrames : 0);
    return describe(buffer);
  }

  int stop() {
    const std::scoped_lock lock(mutex_);
    queued_.clear();
    return 0;
  }

  MockCameraHeader header_{};
  struct stat file_{};
  std::atomic<bool> is_open_ = false;
  std::mutex mutex_;
  std::condition_variable has_queued_;
  std::deque<std::uint32_t> queued_;
  std::uint32_t sequence_ = 0;
};

MockDevice& device() {
  static MockDevice only;
  return only;
}

}  // namespace
}  // namespace test

// NOLINTBEGIN(modernize-avoid-variadic-functions, readability-inconsistent-declaration-parameter-name): the C library's
extern "C" int stat64(const char* path, struct stat64* status) noexcept {
  const int result = fstatat64(AT_FDCWD, test::file_behind(path), status, 0);
  if (result == 0 && path == test::kDevicePath) status->st_mode = S_IFCHR | S_IRUSR | S_IWUSR;
  return result;
}

extern "C" int open64(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const auto mode = va_arg(rest, mode_t);
  va_end(rest);
  const int descriptor = openat64(AT_FDCWD, test::file_behind(path), flags, mode);
  if (descriptor >= 0 && path == test::kDevicePath) test::device().open(descriptor);
  return descriptor;
}

extern "C" int ioctl(int descriptor, unsigned long request, ...) noexcept {
  std::va_list rest;
  va_start(rest, request);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  if (!test::device().owns(descriptor)) return static_cast<int>(syscall(SYS_ioctl, descriptor, request, argument));
  errno = test::device().control(static_cast<unsigned>(request), argument);
  return errno == 0 ? 0 : -1;
}

// On 64-bit Linux, these are the same functions.
extern "C" int stat(const char* path, struct stat* status) noexcept {
  return stat64(path, reinterpret_cast<struct stat64*>(status));
}
extern "C" [[gnu::alias("open64")]] int open(const char* path, int flags, ...);

// A GStreamer that was built for glibc before 2.33, as conda's is, calls this for stat64().
extern "C" int versioned_stat64(int version, const char* path, struct stat64* status) noexcept __asm__("__xstat64");
int versioned_stat64(int /*version*/, const char* path, struct stat64* status) noexcept { return stat64(path, status); }
// NOLINTEND(modernize-avoid-variadic-functions, readability-inconsistent-declaration-parameter-name)
