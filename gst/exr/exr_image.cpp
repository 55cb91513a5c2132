#include "gst/exr/exr_image.h"

#include <IexBaseExc.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfRgbaFile.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "core/format/colorimetry.h"
#include "core/format/samples.h"
#include "gst/exr/exr_layers.h"
#include "gst/messages.h"

namespace tonemap::gst {
namespace {

using Pixel = std::array<float, 4>;

// Reads line `y` of the data window into the row buffer that the reader was made with.
using RowReader = std::function<void(int y)>;

class MemoryStream final : public Imf::IStream {
 public:
  explicit MemoryStream(std::span<const std::uint8_t> bytes) : Imf::IStream("input"), bytes_(bytes) {}

  bool read(char* to, int count) override {
    if (count < 0 || position_ > bytes_.size() || bytes_.size() - position_ < static_cast<std::size_t>(count)) {
      throw Iex::InputExc("The file is truncated.");
    }
    std::memcpy(to, bytes_.data() + position_, count);
    position_ += count;
    return position_ < bytes_.size();
  }

  std::uint64_t tellg() override { return position_; }
  void seekg(std::uint64_t position) override { position_ = position; }

 private:
  std::span<const std::uint8_t> bytes_;
  std::uint64_t position_ = 0;
};

RowReader float_reader(Imf::InputPart& file, const ExrLayer& layer, std::vector<Pixel>& row) {
  const Imf::Header& header = file.header();
  Imf::FrameBuffer slices;
  for (int index = 0; const std::string& name : layer.channels) {
    // The row stride is 0, so every line is decoded into `row`.
    char* origin = reinterpret_cast<char*>(&row[0][index]) -
                   (std::ptrdiff_t{header.dataWindow().min.x} * std::ptrdiff_t{sizeof(Pixel)});
    slices.insert(name, Imf::Slice(Imf::FLOAT, origin, sizeof(Pixel), 0, 1, 1, index == 3 ? 1 : 0));
    ++index;
  }
  file.setFrameBuffer(slices);
  return [&file, &row, gray = layer.is_grey](int y) {
    file.readPixels(y);
    if (!gray) return;
    for (Pixel& pixel : row) pixel[1] = pixel[2] = pixel[0];
  };
}

// Only the library's half-float interface rebuilds subsampled chroma.
RowReader luminance_chroma_reader(Imf::IStream& stream, const ExrLayer& layer, std::vector<Pixel>& row) {
  if (layer.part != 0) throw Iex::InputExc("Luminance and chroma can only be read from its first part.");
  stream.seekg(0);
  const auto file = std::make_shared<Imf::RgbaInputFile>(stream, layer.prefix.substr(0, layer.prefix.size() - 1));
  const auto halves = std::make_shared<std::vector<Imf::Rgba>>(row.size());
  file->setFrameBuffer(halves->data() - file->dataWindow().min.x, 1, 0);
  return [file, halves, &row](int y) {
    file->readPixels(y);
    std::ranges::transform(*halves, row.begin(),
                           [](const Imf::Rgba& from) { return Pixel{from.r, from.g, from.b, from.a}; });
  };
}

void convert_to_rec709(const Imf::Chromaticities& from, std::span<Pixel> pixels) {
  const auto xy = [](const Imath::V2f& point) { return Chromaticity{point.x, point.y}; };
  Matrix3 matrix = convert_primaries({xy(from.red), xy(from.green), xy(from.blue), xy(from.white)}, kRec709);
  // CIE XYZ is absolute: its equal-energy "white" is not the scene's, and must not be adapted.
  if (from.red == Imath::V2f(1, 0) && from.green == Imath::V2f(0, 1)) {
    const Imath::M44f to_rgb = Imf::XYZtoRGB(Imf::Chromaticities(), 1);
    for (int row = 0; row < 3; ++row) matrix.at(row) = {to_rgb.x[0][row], to_rgb.x[1][row], to_rgb.x[2][row]};
  }
  if (!std::ranges::all_of(matrix * Vector3{1, 1, 1}, [](double white) { return std::isfinite(white); })) {
    throw Iex::InputExc("Its chromaticities describe no colour space.");
  }
  for (Pixel& pixel : pixels) {
    std::ranges::transform(matrix * Vector3{pixel[0], pixel[1], pixel[2]}, pixel.begin(),
                           [](double light) { return static_cast<float>(light); });
  }
}

// Divides colours by alpha, because EXR stores them premultiplied and GStreamer expects straight alpha.
void make_alpha_straight(std::span<Pixel> pixels) {
  for (Pixel& pixel : pixels) {
    if (!is_divided_by(pixel[3])) continue;
    for (int channel = 0; channel < 3; ++channel) pixel[channel] /= pixel[3];
  }
}

ExrImage read_image(Imf::IStream& stream, const std::string& wanted_layer) {
  Imf::MultiPartInputFile parts(stream);
  const ExrLayer layer = choose_layer(parts, wanted_layer);
  Imf::InputPart file(parts, layer.part);
  const Imf::Header& header = file.header();
  const Imath::Box2i& data = header.dataWindow();
  const Imath::Box2i& display = header.displayWindow();
  const int width = display.max.x - display.min.x + 1;
  const int height = display.max.y - display.min.y + 1;
  const std::size_t count = static_cast<std::size_t>(width) * height;
  std::unique_ptr<Pixel, Free<g_free>> memory(g_try_new0(Pixel, count));
  if (!memory) {
    throw Failure(GST_RESOURCE_ERROR_NO_SPACE_LEFT,
                  "Out of memory for an EXR image of " + std::to_string(width) + "x" + std::to_string(height));
  }
  const std::span<Pixel> pixels(memory.get(), count);

  std::vector<Pixel> row(data.max.x - data.min.x + 1);
  const RowReader read_row = has_channel(header, layer.prefix + "RY") ? luminance_chroma_reader(stream, layer, row)
                                                                      : float_reader(file, layer, row);
  const int left = std::max(data.min.x, display.min.x);
  const int columns = std::min(data.max.x, display.max.x) - left + 1;
  for (int y = std::max(data.min.y, display.min.y); columns > 0 && y <= std::min(data.max.y, display.max.y); ++y) {
    read_row(y);
    const std::size_t start = (static_cast<std::size_t>(y - display.min.y) * width) + (left - display.min.x);
    std::copy_n(row.begin() + (left - data.min.x), columns, pixels.subspan(start).begin());
  }
  // Around the data window lies black, which is transparent only in a file with alpha.
  const bool has_alpha = has_channel(header, layer.channels[3]);
  if (!has_alpha && data != display) {
    for (Pixel& pixel : pixels) pixel[3] = 1;
  }
  make_alpha_straight(pixels);
  const auto [space, unknown_id] = color_space_of(parts, layer.part);
  if (space != Imf::Chromaticities()) convert_to_rec709(space, pixels);
  return {width,
          height,
          header.pixelAspectRatio(),
          Buffer(gst_buffer_new_wrapped(memory.release(), pixels.size_bytes())),
          has_alpha,
          unknown_id};
}

}  // namespace

ExrImage decode_exr(std::span<const std::uint8_t> file_bytes, const std::string& layer) {
  try {
    MemoryStream stream(file_bytes);
    return read_image(stream, layer);
  } catch (const Iex::BaseExc& cause) {
    throw Failure(GST_STREAM_ERROR_DECODE, std::string("The EXR file cannot be decoded. ") + cause.what());
  }
}

}  // namespace tonemap::gst
