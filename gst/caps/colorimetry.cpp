#include "gst/caps/colorimetry.h"

#include <array>
#include <bit>
#include <cmath>
#include <string>

#include "core/format/color_tags.h"
#include "gst/handles.h"
#include "gst/messages.h"

namespace tonemap::gst {
namespace {

bool is_member(GType enumeration, int value) {
  const std::unique_ptr<void, Free<g_type_class_unref>> members(g_type_class_ref(enumeration));
  return g_enum_get_value(static_cast<GEnumClass*>(members.get()), value) != nullptr;
}

void set_transfer(GstVideoTransferFunction tag, ColorTags& colorimetry) {
  if (tag == GST_VIDEO_TRANSFER_UNKNOWN) return;
  colorimetry.transfer = Transfer::kGamma;
  switch (tag) {
    case GST_VIDEO_TRANSFER_SMPTE2084:
      colorimetry.transfer = Transfer::kPq;
      break;
    case GST_VIDEO_TRANSFER_ARIB_STD_B67:
      colorimetry.transfer = Transfer::kHlg;
      break;
    case GST_VIDEO_TRANSFER_SRGB:
      colorimetry.transfer = Transfer::kSrgb;
      break;
    case GST_VIDEO_TRANSFER_GAMMA10:
      colorimetry.transfer = Transfer::kLinear;
      break;
    case GST_VIDEO_TRANSFER_GAMMA18:
      colorimetry.gamma = 1.8;
      break;
    case GST_VIDEO_TRANSFER_GAMMA20:
      colorimetry.gamma = 2;
      break;
    case GST_VIDEO_TRANSFER_GAMMA22:
    case GST_VIDEO_TRANSFER_ADOBERGB:
      colorimetry.gamma = 2.2;
      break;
    case GST_VIDEO_TRANSFER_GAMMA28:
      colorimetry.gamma = 2.8;
      break;
    case GST_VIDEO_TRANSFER_LOG100:
    case GST_VIDEO_TRANSFER_LOG316:
      throw Failure(GST_STREAM_ERROR_FORMAT, "The logarithmic transfer functions log100 and log316 are not supported");
    default:  // SDR camera curves are all meant for a display with the BT.1886 EOTF
      break;
  }
}

Primaries primaries_of(GstVideoColorPrimaries tag) {
  const GstVideoColorPrimariesInfo& xy = *gst_video_color_primaries_get_info(tag);
  // GStreamer's table rounds D65 in two ways.
  const bool is_d65 = std::abs(xy.Wx - kD65.x) + std::abs(xy.Wy - kD65.y) < 1e-4;
  // For XYZ, the table has 0 in place of the equal-energy white.
  const Chromaticity white = tag == GST_VIDEO_COLOR_PRIMARIES_SMPTEST428 ? kEqualEnergy : Chromaticity{xy.Wx, xy.Wy};
  return {{xy.Rx, xy.Ry}, {xy.Gx, xy.Gy}, {xy.Bx, xy.By}, is_d65 ? kD65 : white};
}

}  // namespace

std::optional<GstVideoColorimetry> try_color_tags(const char* text) {
  GstVideoColorimetry tags{};
  if (text == nullptr) return tags;
  const bool parsed = gst_video_colorimetry_from_string(&tags, text);
  // GStreamer's parser accepts any four numbers, so each is checked against its enum.
  const auto [range, matrix, transfer, primaries] = std::bit_cast<std::array<int, 4>>(tags);
  if (!parsed || !is_member(GST_TYPE_VIDEO_COLOR_RANGE, range) || !is_member(GST_TYPE_VIDEO_COLOR_MATRIX, matrix) ||
      !is_member(GST_TYPE_VIDEO_TRANSFER_FUNCTION, transfer) || !is_member(GST_TYPE_VIDEO_COLOR_PRIMARIES, primaries)) {
    return std::nullopt;
  }
  return tags;
}

GstVideoColorimetry parse_color_tags(const char* text) {
  if (const auto tags = try_color_tags(text)) return *tags;
  throw Failure(GST_STREAM_ERROR_FORMAT,
                "\"" + std::string(text) + "\" is not a colorimetry such as bt2100-pq, bt709 or 1:6:14:7");
}

bool is_hdr(GstVideoTransferFunction transfer) {
  return transfer == GST_VIDEO_TRANSFER_SMPTE2084 || transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

Colorimetry to_colorimetry(const GstVideoColorimetry& tags, GstVideoChromaSite site, const PixelFormat& format,
                           int height) {
  ColorTags known;
  set_transfer(tags.transfer, known);
  if (tags.range != GST_VIDEO_COLOR_RANGE_UNKNOWN) known.full_range = tags.range == GST_VIDEO_COLOR_RANGE_0_255;
  if (tags.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN) known.primaries = primaries_of(tags.primaries);
  if (format.family == Family::kYuv && tags.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN) {
    LumaWeights& luma = known.matrix.emplace();
    if (!gst_video_color_matrix_get_Kr_Kb(tags.matrix, &luma.kr, &luma.kb)) {
      throw Failure(GST_STREAM_ERROR_FORMAT,
                    std::string(format.name) + " needs a YUV matrix, but its colorimetry is RGB");
    }
  }
  known.siting = {(site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0, (site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0};
  return resolve_colorimetry(known, format, height);
}

}  // namespace tonemap::gst
