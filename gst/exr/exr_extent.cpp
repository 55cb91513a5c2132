#include "gst/exr/exr_extent.h"

#include <gst/gst.h>

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "core/format/pixel_format.h"
#include "core/support/portable.h"
#include "gst/messages.h"

namespace tonemap::gst {
namespace {

constexpr std::uint32_t kMagic = 20000630;
constexpr std::uint32_t kTiledFlag = 1U << 9;
constexpr std::uint32_t kDeepFlag = 1U << 11;
constexpr std::uint32_t kMultiPartFlag = 1U << 12;
constexpr std::size_t kLongestName = 255;
constexpr std::size_t kMostFileBytes = std::numeric_limits<std::int32_t>::max();

[[noreturn]] void refuse(const std::string& cause) { throw Failure(GST_STREAM_ERROR_DECODE, "The EXR file " + cause); }

// Thrown where the bytes run out.
struct Incomplete : std::exception {
  explicit Incomplete(std::size_t bytes) : needed_bytes(bytes) {}
  std::size_t needed_bytes;
};

class Cursor {
 public:
  explicit Cursor(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  std::size_t position() const { return position_; }

  void seek(std::size_t position) {
    if (position > kMostFileBytes) refuse("is damaged, or larger than 2 GiB");
    position_ = position;
  }

  const std::uint8_t* take(std::size_t count) {
    seek(position_ + count);
    if (position_ > bytes_.size()) throw Incomplete(position_);
    return bytes_.data() + position_ - count;
  }

  std::uint32_t u32() { return GUINT32_FROM_LE(load_word<std::uint32_t>(take(4))); }
  std::uint64_t u64() { return GUINT64_FROM_LE(load_word<std::uint64_t>(take(8))); }

  std::string name() {
    std::string text;
    while (const std::uint8_t letter = *take(1)) {
      if (text.size() == kLongestName) refuse("has a damaged header");
      text += static_cast<char>(letter);
    }
    return text;
  }

 private:
  std::span<const std::uint8_t> bytes_;
  std::size_t position_ = 0;
};

// Before the library sizes its buffers by it.
void check_window(Cursor box, const std::string& name) {
  const auto coordinate = [&] { return std::int64_t{static_cast<std::int32_t>(box.u32())}; };
  const std::int64_t left = coordinate();
  const std::int64_t top = coordinate();
  const std::int64_t width = coordinate() - left + 1;
  const std::int64_t height = coordinate() - top + 1;
  if (width < 1 || height < 1 || width > kMaxSidePixels || height > kMaxSidePixels) {
    refuse("has a " + name + " of " + std::to_string(width) + "x" + std::to_string(height) +
           ", but a side must be 1 to " + std::to_string(kMaxSidePixels) + " pixels");
  }
}

// For each part, whether it is tiled.
std::vector<bool> read_headers(Cursor& cursor, std::uint32_t flags) {
  std::vector<bool> tiled_parts;
  // An empty name ends a header, and an empty header ends a list of them.
  for (std::string name = cursor.name(); !name.empty(); name = cursor.name()) {
    bool tiled = (flags & kTiledFlag) != 0;
    for (; !name.empty(); name = cursor.name()) {
      cursor.name();  // the attribute's type
      const std::size_t size = cursor.u32();
      if (name == "dataWindow" || name == "displayWindow") check_window(cursor, name);
      const std::uint8_t* value = cursor.take(size);
      if (name == "type") tiled = std::ranges::equal(std::span(value, size), std::string_view("tiledimage"));
    }
    tiled_parts.push_back(tiled);
    if ((flags & kMultiPartFlag) == 0) break;
  }
  return tiled_parts;
}

// The table of offsets ends where the first chunk begins.
std::size_t last_chunk_offset(Cursor& cursor) {
  std::uint64_t first = kMostFileBytes;
  std::uint64_t last = 0;
  while (cursor.position() < first) {
    const std::uint64_t offset = cursor.u64();
    if (offset < cursor.position() || offset > kMostFileBytes) refuse("is damaged, or was not written to its end");
    first = std::min(first, offset);
    last = std::max(last, offset);
  }
  return last;
}

}  // namespace

std::size_t exr_file_bytes(std::span<const std::uint8_t> bytes) {
  try {
    Cursor cursor(bytes);
    if (cursor.u32() != kMagic) throw Failure(GST_STREAM_ERROR_WRONG_TYPE, "The input is not an EXR file");
    const std::uint32_t flags = cursor.u32();
    if ((flags & kDeepFlag) != 0) refuse("holds deep data, which is not supported");
    const std::vector<bool> tiled_parts = read_headers(cursor, flags);
    cursor.seek(last_chunk_offset(cursor));
    const std::size_t part = (flags & kMultiPartFlag) != 0 ? cursor.u32() : 0;
    if (part >= tiled_parts.size()) refuse("is damaged");
    cursor.take(tiled_parts[part] ? 16 : 4);  // the chunk's coordinates
    cursor.take(cursor.u32());
    return cursor.position();
  } catch (const Incomplete& incomplete) {
    return incomplete.needed_bytes;
  }
}

}  // namespace tonemap::gst
