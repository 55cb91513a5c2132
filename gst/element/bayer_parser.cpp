#include "gst/element/bayer_parser.h"

#include <string>
#include <utility>

#include "gst/memory/mapped_frame.h"
#include "gst/memory/row_stride.h"
#include "gst/messages.h"

namespace tonemap::gst {

BayerParser::BayerParser(GstPad* sink, const VideoCaps& caps, guint64 start_bytes)
    : sink_(sink), caps_(caps), frames_(start_bytes / tight_frame_bytes()) {}

GstSegment BayerParser::time_segment() const {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = segment.time = segment.position = time_of(frames_);
  return segment;
}

void BayerParser::set_caps(const VideoCaps& caps) {
  if (gst_video_info_is_equal(&caps.info, &caps_.info)) return;
  finish();
  caps_start_time_ = time_of(std::exchange(frames_, 0));
  caps_ = caps;
  whole_frame_bytes_ = buffers_ = 0;
}

gsize BayerParser::tight_frame_bytes() const {
  return static_cast<gsize>(caps_.format.pixels->row_bytes(0, caps_.info.width)) * caps_.info.height;
}

GstClockTime BayerParser::time_of(guint64 frames) const {
  const bool has_rate = caps_.info.fps_n > 0;
  return caps_start_time_ + gst_util_uint64_scale(frames, GST_SECOND * (has_rate ? caps_.info.fps_d : 1),
                                                  has_rate ? caps_.info.fps_n : kUntimedFramesPerSecond);
}

// Whether a buffer is one frame with padded rows. A block of a file may have that size by chance, so the picture's rows
// are compared. If that is inconclusive, a source that knows its length is treated as a file.
bool BayerParser::is_padded_frame(GstBuffer* input) const {
  const gsize bytes = gst_buffer_get_size(input);
  if (bytes < tight_frame_bytes() || bytes >= 2 * tight_frame_bytes() || bytes % caps_.info.height != 0) return false;
  gint64 stream_bytes = 0;
  const bool is_file = gst_pad_peer_query_duration(sink_, GST_FORMAT_BYTES, &stream_bytes) && stream_bytes > 0 &&
                       std::cmp_not_equal(stream_bytes, bytes);
  const auto padded_stride_bytes = static_cast<int>(bytes / caps_.info.height);
  const int expected_bytes = is_file ? caps_.format.pixels->row_bytes(0, caps_.info.width) : padded_stride_bytes;
  return guess_stride(input, caps_, expected_bytes).stride_bytes == padded_stride_bytes;
}

void BayerParser::push(Buffer input) {
  const gsize bytes = gst_buffer_get_size(input.get());
  const gsize waiting_bytes = gst_adapter_available(pieces_.get());
  const guint64 earlier_buffers = buffers_++;
  // In a stream of arbitrary pieces, one may have the size of a frame by chance.
  const bool may_be_framed = whole_frame_bytes_ > 0 || earlier_buffers <= 1;
  const bool is_whole = gst_buffer_get_video_meta(input.get()) != nullptr ||
                        (may_be_framed && (bytes == tight_frame_bytes() || bytes == whole_frame_bytes_)) ||
                        (earlier_buffers == 0 && is_padded_frame(input.get()));
  if (is_whole && waiting_bytes > 0) {
    gst_adapter_clear(pieces_.get());
    throw too_short(waiting_bytes, caps_);
  }
  // An empty gap buffer marks a lost frame, and is passed on. So is a short buffer among padded frames, which is
  // reported when it is mapped.
  if (is_whole || whole_frame_bytes_ > tight_frame_bytes() ||
      (bytes == 0 && GST_BUFFER_FLAG_IS_SET(input.get(), GST_BUFFER_FLAG_GAP))) {
    if (is_whole) whole_frame_bytes_ = bytes;
    whole_frame_ = std::move(input);
  } else {
    gst_adapter_push(pieces_.get(), input.release());
  }
}

Buffer BayerParser::next_frame() {
  Buffer frame = std::move(whole_frame_);
  const bool is_cut_out = !frame;
  if (is_cut_out) {
    if (gst_adapter_available(pieces_.get()) < tight_frame_bytes()) return nullptr;
    frame.reset(gst_adapter_take_buffer(pieces_.get(), tight_frame_bytes()));
    whole_frame_bytes_ = 0;
  }
  const GstClockTime time = time_of(frames_++);
  if (!is_cut_out && GST_BUFFER_PTS_IS_VALID(frame.get())) return frame;
  frame.reset(gst_buffer_make_writable(frame.release()));
  GST_BUFFER_PTS(frame.get()) = time;
  GST_BUFFER_DTS(frame.get()) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_DURATION(frame.get()) = time_of(frames_) - time;
  GST_BUFFER_OFFSET(frame.get()) = GST_BUFFER_OFFSET_END(frame.get()) = GST_BUFFER_OFFSET_NONE;
  return frame;
}

void BayerParser::finish() {
  const gsize left_bytes = gst_adapter_available(pieces_.get());
  if (left_bytes == 0) return;
  gst_adapter_clear(pieces_.get());
  throw Failure(GST_STREAM_ERROR_FORMAT, "The stream ends " + std::to_string(left_bytes) + " bytes into a frame of " +
                                             std::to_string(tight_frame_bytes()) +
                                             ", which is too short; are the size and the format in its caps right?");
}

}  // namespace tonemap::gst
