#include "gst/memory/row_stride.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "gst/memory/mapped_buffer.h"

namespace tonemap::gst {
namespace {

constexpr int kStrideStepBytes = 4;
constexpr int kMostPaddingBytes = 4096;
constexpr gsize kPageBytes = 4096;
// Runs of samples are compared with those this many rows below. It is prime, so that a half or a quarter
// of the true stride does not land on a row too.
constexpr int kComparedRows = 7;
constexpr int kRunSamples = 24;
constexpr int kComparedRuns = 2048;
// One stride fits clearly better than another if its rows differ by less than this share of the other's.
constexpr double kClearShare = 0.8;

bool is_mosaic(const VideoCaps& caps) { return caps.format.pixels->family == Family::kBayer; }
int tight_stride_bytes(const VideoCaps& caps) { return caps.format.pixels->row_bytes(0, caps.info.width); }

// The layout of the caps with another stride, and with each plane directly after the one before.
GstVideoInfo with_stride(const VideoCaps& caps, int stride_bytes) {
  GstVideoInfo info = caps.info;
  info.size = 0;
  for (int plane = 0; plane < caps.format.pixels->plane_count(); ++plane) {
    info.offset[plane] = info.size;
    info.stride[plane] = gst_video_format_info_extrapolate_stride(info.finfo, plane, stride_bytes);
    info.size += static_cast<gsize>(info.stride[plane]) * caps.format.pixels->rows(plane, info.height);
  }
  return info;
}

// The strides that a buffer of this size might have. Formats other than Bayer have a default stride, so for them
// another stride must also account for the buffer's size.
std::vector<int> possible_strides(gsize size_bytes, const VideoCaps& caps) {
  const int tight = tight_stride_bytes(caps);
  std::vector<int> strides{is_mosaic(caps) ? tight : caps.info.stride[0]};
  for (int stride = strides[0] + 1; stride <= (2 * tight) + kMostPaddingBytes; ++stride) {
    const gsize frame_bytes = with_stride(caps, stride).size;
    if (frame_bytes > size_bytes) break;
    const bool is_rounded_to_pages = size_bytes % kPageBytes == 0 && size_bytes - frame_bytes < kPageBytes;
    const bool is_aligned = stride % kStrideStepBytes == 0 && (is_mosaic(caps) || is_rounded_to_pages);
    if (is_aligned || frame_bytes == size_bytes) strides.push_back(stride);
  }
  return strides;
}

// The sums of the even and of the odd samples of a run, which have less noise than single samples.
std::array<int, 2> run_sums(const std::uint8_t* first, Storage storage) {
  std::array<int, 2> totals{};
  for (std::ptrdiff_t sample = 0; sample < kRunSamples; ++sample) {
    const std::uint8_t* word = first + (sample * word_bytes(storage));
    if (storage == Storage::kU8) {
      totals[sample % 2] += *word;
    } else {
      totals[sample % 2] += storage == Storage::kU16 ? GST_READ_UINT16_LE(word) : GST_READ_UINT16_BE(word);
    }
  }
  return totals;
}

// How much the runs that start in `starts` differ from those below them, if rows are `stride_bytes` apart.
double row_difference(std::span<const std::uint8_t> starts, int stride_bytes, const VideoCaps& caps) {
  // Multiples of a large prime spread the runs evenly, without lining up with any stride.
  constexpr std::size_t kSpreadingPrime = 2654435761;
  const Storage storage = caps.format.pixels->storage;
  const std::size_t words = starts.size() / word_bytes(storage);
  double total = 0;
  for (std::size_t run = 0; run < kComparedRuns; ++run) {
    const std::uint8_t* first = &starts[run * kSpreadingPrime % words * word_bytes(storage)];
    const auto [even, odd] = run_sums(first, storage);
    const auto [even_below, odd_below] = run_sums(first + (std::ptrdiff_t{kComparedRows} * stride_bytes), storage);
    // Two rows of a mosaic that are an odd distance apart share only their greens, which are the pairing that differs
    // less.
    total += is_mosaic(caps) ? std::min(std::abs(even - odd_below), std::abs(odd - even_below))
                             : std::abs(even + odd - even_below - odd_below);
  }
  return total;
}

// Older camera sources label deep Bayer with 8-bit caps. This detects that from the stride, as the picture would be
// garbage.
void check_sample_size(const VideoCaps& caps, int stride_bytes) {
  constexpr int kWidestAlignmentBytes = 256;
  const int tight = tight_stride_bytes(caps);
  if (!is_mosaic(caps) || stride_bytes < 2 * tight || stride_bytes - tight < kWidestAlignmentBytes) return;
  throw Failure(GST_STREAM_ERROR_FORMAT, "A buffer has rows of " + std::to_string(stride_bytes) + " bytes, but " +
                                             std::to_string(caps.info.width) + " pixels of " +
                                             caps.format.pixels->name + " take " + std::to_string(tight) +
                                             "; are the width and the bit depth in its caps right?");
}

}  // namespace

GstVideoMeta* layout_meta(GstBuffer* buffer) {
  GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  return meta != nullptr && meta->n_planes > 0 ? meta : nullptr;
}

StrideGuess guess_stride(GstBuffer* buffer, const VideoCaps& caps, int expected_bytes, int earlier_bytes) {
  const Storage storage = caps.format.pixels->storage;
  if (word_bytes(storage) > 2 || caps.format.pixels->is_float()) return {expected_bytes, true};
  const gsize size_bytes = gst_buffer_get_size(buffer);
  std::map<int, double> differences{{expected_bytes, 0}};
  if (earlier_bytes > 0) differences[earlier_bytes] = 0;
  for (const int stride : possible_strides(size_bytes, caps)) differences[stride] = 0;
  // The runs start in the first plane, and early enough for the longest stride.
  const auto plane_bytes = std::min<std::ptrdiff_t>(std::ptrdiff_t{tight_stride_bytes(caps)} * caps.info.height,
                                                    static_cast<std::ptrdiff_t>(size_bytes));
  const std::ptrdiff_t start_bytes = plane_bytes - (std::ptrdiff_t{kComparedRows} * differences.rbegin()->first) -
                                     (std::ptrdiff_t{kRunSamples} * word_bytes(storage));
  if (differences.size() == 1 || start_bytes < tight_stride_bytes(caps)) return {expected_bytes, true};

  const MappedBuffer mapped(buffer);
  for (auto& [stride, difference] : differences) {
    difference = row_difference(mapped.bytes().first(start_bytes), stride, caps);
  }
  const auto [best, worst] =
      std::ranges::minmax_element(differences, {}, [](const auto& entry) { return entry.second; });
  if (best->second < kClearShare * differences[expected_bytes]) return {best->first, true};
  return {expected_bytes, best->first == expected_bytes && best->second < kClearShare * worst->second};
}

int RowStride::expected_stride_bytes(gsize size_bytes, const VideoCaps& caps) const {
  if (!is_mosaic(caps)) return caps.info.stride[0];
  const auto whole_rows_bytes = static_cast<int>(std::min<gsize>(size_bytes / caps.info.height, G_MAXINT));
  const int tight = tight_stride_bytes(caps);
  const bool is_likely =
      whole_rows_bytes == tight || (whole_rows_bytes > tight && whole_rows_bytes % kStrideStepBytes == 0);
  if (size_bytes % caps.info.height == 0 && is_likely) return whole_rows_bytes;
  // A padded frame that was cut short must not pass for a whole frame with less padding.
  return std::max(guess_.stride_bytes, tight);
}

GstVideoInfo RowStride::layout_of(GstBuffer* buffer, const VideoCaps& caps) {
  const gsize size_bytes = gst_buffer_get_size(buffer);
  if (!is_mosaic(caps) && size_bytes <= caps.info.size) return caps.info;
  if (size_bytes != size_bytes_ || !guess_.is_certain) {
    const StrideGuess guess = guess_stride(buffer, caps, expected_stride_bytes(size_bytes, caps), guess_.stride_bytes);
    check_sample_size(caps, guess.stride_bytes);
    guess_ = guess;
    size_bytes_ = size_bytes;
    GST_DEBUG("Buffers of %" G_GSIZE_FORMAT " bytes state no stride; taking %d", size_bytes, guess_.stride_bytes);
  }
  return guess_.stride_bytes == caps.info.stride[0] ? caps.info : with_stride(caps, guess_.stride_bytes);
}

}  // namespace tonemap::gst
