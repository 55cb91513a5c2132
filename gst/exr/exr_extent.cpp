#include "gst/exr/exr_extent.h"

#include <openexr.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <string>

#include "core/base/portable.h"
#include "core/format/pixel_format.h"
#include "gst/messages.h"

namespace tonemap::gst {
namespace {

// The magic number and the version; then the flags, of which only the first byte's are in use.
constexpr std::array<std::uint8_t, 5> kMagic{0x76, 0x2F, 0x31, 0x01, 0x02};
constexpr std::uint8_t kFlagBits = 0x1E;
constexpr std::size_t kMostFileBytes = std::numeric_limits<std::int32_t>::max();

const std::string kSideLimit = "a side must be 1 to " + std::to_string(kMaxSidePixels) + " pixels";

// The latest error text from OpenEXRCore. It is thread-local, because the error handler cannot fetch user data from a
// locked context.
thread_local std::string latest_error_text;

[[noreturn]] void refuse_file(const std::string& cause) {
  throw Failure(GST_STREAM_ERROR_DECODE, "The EXR file " + cause);
}

// OpenEXRCore's view of the bytes that have come so far.
class PartialFile {
 public:
  explicit PartialFile(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile() { exr_finish(&context_); }

  std::size_t extent_bytes() {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.user_data = this;
    setup.read_fn = read;
    setup.error_handler_fn = [](exr_const_context_t, exr_result_t, const char* text) { latest_error_text = text; };
    setup.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
    // The library reads the header ahead in blocks, so a read past the end only means that more bytes are needed.
    if (exr_start_read(&context_, "input", &setup) != EXR_ERR_SUCCESS) {
      if (wanted_bytes_ > bytes_.size()) return bytes_.size() + 1;
      const bool of_size = latest_error_text.find("indow") != std::string::npos;
      refuse_file("has a damaged header: " + latest_error_text + (of_size ? "; " + kSideLimit : ""));
    }
    wanted_bytes_ = 0;
    int parts = 0;
    exr_get_count(context_, &parts);
    for (int part = 0; part < parts; ++part) visit_part(part);
    return wanted_bytes_;
  }

 private:
  static std::int64_t read(exr_const_context_t /*context*/, void* file, void* to, std::uint64_t count,
                           std::uint64_t offset, exr_stream_error_func_ptr_t /*report*/) {
    PartialFile& self = *static_cast<PartialFile*>(file);
    self.wanted_bytes_ = std::max(self.wanted_bytes_, std::min(offset, kMostFileBytes + 1) + count);
    if (offset >= self.bytes_.size()) return 0;
    const std::size_t present = std::min(count, self.bytes_.size() - offset);
    std::memcpy(to, self.bytes_.data() + offset, present);
    return static_cast<std::int64_t>(present);
  }

  // Checks a window's size before the library allocates buffers for it.
  static void check_window(const exr_attr_box2i_t& box, const std::string& name) {
    const std::int64_t width = std::int64_t{box.max.x} - box.min.x + 1;
    const std::int64_t height = std::int64_t{box.max.y} - box.min.y + 1;
    if (width < 1 || height < 1 || width > kMaxSidePixels || height > kMaxSidePixels) {
      refuse_file("has a " + name + " of " + std::to_string(width) + "x" + std::to_string(height) + ", but " +
                  kSideLimit);
    }
  }

  void visit_part(int part) {
    exr_storage_t storage{};
    exr_attr_box2i_t data{};
    exr_attr_box2i_t display{};
    exr_get_storage(context_, part, &storage);
    exr_get_data_window(context_, part, &data);
    exr_get_display_window(context_, part, &display);
    check_window(data, "dataWindow");
    check_window(display, "displayWindow");
    if (storage == EXR_STORAGE_TILED) {
      visit_tiles(part);
      return;
    }
    if (storage != EXR_STORAGE_SCANLINE) refuse_file("holds deep data, which is not supported");
    int chunk_rows = 1;
    exr_get_scanlines_per_chunk(context_, part, &chunk_rows);
    for (int row = 0; row <= data.max.y - data.min.y; row += chunk_rows) {
      visit_chunk([&](exr_chunk_info_t* chunk) {
        return exr_read_scanline_chunk_info(context_, part, data.min.y + row, chunk);
      });
    }
  }

  void visit_tiles(int part) {
    std::uint32_t tile_width = 1;
    std::uint32_t tile_height = 1;
    exr_tile_level_mode_t mode{};
    exr_tile_round_mode_t rounding{};
    int levels_across = 0;
    int levels_down = 0;
    exr_get_tile_descriptor(context_, part, &tile_width, &tile_height, &mode, &rounding);
    exr_get_tile_levels(context_, part, &levels_across, &levels_down);
    for (int level = 0; level < levels_across * levels_down; ++level) {
      const int level_x = level % levels_across;
      const int level_y = level / levels_across;
      if (mode != EXR_TILE_RIPMAP_LEVELS && level_x != level_y) continue;
      int width = 0;
      int height = 0;
      exr_get_level_sizes(context_, part, level_x, level_y, &width, &height);
      const int columns = ceil_div(width, static_cast<int>(std::min<std::uint32_t>(tile_width, kMaxSidePixels)));
      const int rows = ceil_div(height, static_cast<int>(std::min<std::uint32_t>(tile_height, kMaxSidePixels)));
      for (int tile = 0; tile < columns * rows; ++tile) {
        visit_chunk([&](exr_chunk_info_t* chunk) {
          return exr_read_tile_chunk_info(context_, part, tile % columns, tile / columns, level_x, level_y, chunk);
        });
      }
    }
  }

  void visit_chunk(const auto& find) {
    exr_chunk_info_t chunk{};
    if (find(&chunk) == EXR_ERR_SUCCESS) {
      wanted_bytes_ = std::max(wanted_bytes_, chunk.data_offset + chunk.packed_size);
    } else if (wanted_bytes_ <= bytes_.size()) {
      refuse_file("cannot be decoded: it is damaged, or was not written to its end");
    }
    if (wanted_bytes_ > kMostFileBytes) refuse_file("cannot be decoded: it is damaged, or larger than 2 GiB");
  }

  std::span<const std::uint8_t> bytes_;
  exr_context_t context_ = nullptr;
  std::size_t wanted_bytes_ = 0;
};

}  // namespace

bool may_start_exr(std::span<const std::uint8_t> bytes) {
  for (std::size_t index = 0; index < std::min(bytes.size(), kExrSignatureBytes); ++index) {
    const int free_bits = index == kMagic.size() ? kFlagBits : 0;
    if ((bytes[index] & ~free_bits) != (index < kMagic.size() ? kMagic.at(index) : 0)) return false;
  }
  return true;
}

std::size_t find_exr_start(std::span<const std::uint8_t> bytes) {
  auto place = std::ranges::find(bytes, kMagic[0]);
  while (place != bytes.end() && !may_start_exr({place, bytes.end()})) {
    place = std::find(place + 1, bytes.end(), kMagic[0]);
  }
  return place - bytes.begin();
}

std::size_t exr_file_bytes(std::span<const std::uint8_t> bytes) {
  if (!may_start_exr(bytes.first(std::min<std::size_t>(bytes.size(), 4)))) {
    throw Failure(GST_STREAM_ERROR_WRONG_TYPE, "The input is not an EXR file");
  }
  return PartialFile(bytes).extent_bytes();
}

}  // namespace tonemap::gst
