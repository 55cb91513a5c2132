#include "tests/reference/filters.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "tests/reference/color.h"

namespace reference {
namespace {

// Negative for the constant.
int source_index(const std::string& border, int index, int length) {
  while (index < 0 || index >= length) {
    if (border == "constant") return -1;
    if (border == "wrap") {
      index += index < 0 ? length : -length;
    } else if (border == "mirror") {
      index = index < 0 ? -1 - index : (2 * length) - 1 - index;
    } else {
      index = std::clamp(index, 0, length - 1);
    }
  }
  return index;
}

int radius_of(double sigma) { return static_cast<int>(std::ceil(3 * sigma)); }

// Comes out transposed, so that two calls do both directions.
Plane blur_rows(const Plane& plane, double sigma, const std::string& border, double constant) {
  const int radius = radius_of(sigma);
  std::vector<double> bell;
  for (int distance = 0; distance <= radius; ++distance) {
    bell.push_back(distance == 0 ? 1 : std::exp(-distance * distance / (2 * sigma * sigma)));
  }
  return Plane::of(plane.height, plane.width, [&](int y, int x) {
    double total = 0;
    double weights = 0;
    for (int offset = -radius; offset <= radius; ++offset) {
      const int column = source_index(border, x + offset, plane.width);
      total += bell[std::abs(offset)] * (column < 0 ? constant : plane.at(column, y));
      weights += bell[std::abs(offset)];
    }
    return total / weights;
  });
}

Plane blurred(const Plane& plane, double sigma_x, double sigma_y, const std::string& border, double constant) {
  Plane result = blur_rows(blur_rows(plane, sigma_x, border, constant), sigma_y, border, constant);
  if (border != "none") return result;
  const Region inner{radius_of(sigma_x), radius_of(sigma_y), plane.width - (2 * radius_of(sigma_x)),
                     plane.height - (2 * radius_of(sigma_y))};
  return Plane::of(plane.width, plane.height,
                   [&](int x, int y) { return inner.holds(x, y) ? result.at(x, y) : plane.at(x, y); });
}

void sharpen(Picture& values, const Encoding& encoding, const Options& options, int row_step) {
  const double sigma = options.number("sharpen-radius");
  const double amount = options.number("sharpen");
  const double threshold = options.number("sharpen-threshold") / (encoding.full_range ? 255 : 219);
  const Plane luma = luma_of(values, encoding);
  const Plane soft = blurred(luma, sigma, sigma / row_step, options.text("border"), options.number("border-value"));
  const Plane gradient = gradient_magnitude(luma);
  luma.each([&](int x, int y) {
    const double share = threshold > 0 ? std::clamp((2 * gradient.at(x, y) / threshold) - 1, 0.0, 1.0) : 1;
    for (int index = 0; index < (encoding.model == Model::kRgb ? 3 : 1); ++index) {
      double& value = values[index].at(x, y);
      value = std::clamp(value + (amount * share * (luma.at(x, y) - soft.at(x, y))), std::min(value, 0.0),
                         std::max(value, 1.0));
    }
  });
}

Picture filtered_field(Picture values, const Encoding& encoding, const Options& options, int row_step) {
  const double sigma = options.number("blur");
  for (int index = 0; index < 3 && sigma > 0; ++index) {
    const bool chroma = encoding.model == Model::kYuv && index > 0;
    values[index] = blurred(values[index], sigma / (chroma ? encoding.chroma_step_x : 1),
                            sigma / (chroma ? encoding.chroma_step_y : 1) / row_step, options.text("border"),
                            chroma ? 0 : options.number("border-value"));
  }
  if (options.number("sharpen") > 0) sharpen(values, encoding, options, row_step);
  if (options.text("view") == "gradient") {
    values[0] = gradient_magnitude(values[0]);
    for (double& value : values[0].cells) value = std::min(value, 1.0);
    if (encoding.model == Model::kRgb) values[1] = values[2] = values[0];
  }
  return values;
}

}  // namespace

Plane gradient_magnitude(const Plane& plane) {
  return Plane::of(plane.width, plane.height, [&](int x, int y) {
    const int left = std::max(x - 1, 0);
    const int right = std::min(x + 1, plane.width - 1);
    const int up = std::max(y - 1, 0);
    const int down = std::min(y + 1, plane.height - 1);
    return std::hypot((plane.at(right, y) - plane.at(left, y)) / std::max(right - left, 1),
                      (plane.at(x, down) - plane.at(x, up)) / std::max(down - up, 1));
  });
}

Plane luma_of(const Picture& values, const Encoding& encoding) {
  if (encoding.model != Model::kRgb) return values[0];
  return Plane::of(values[0].width, values[0].height, [&](int x, int y) {
    return dot(luma_weights(encoding), {values[0].at(x, y), values[1].at(x, y), values[2].at(x, y)});
  });
}

Picture filtered(const Picture& values, const Encoding& encoding, const Options& options) {
  const int fields = encoding.interlaced ? 2 : 1;
  Picture result = values;
  for (int parity = 0; parity < fields; ++parity) {
    Picture field;
    for (int index = 0; index < 3; ++index) {
      const Plane& plane = values[index];
      field[index] = Plane::of(plane.width, (plane.height + fields - 1 - parity) / fields,
                               [&](int x, int y) { return plane.at(x, (y * fields) + parity); });
    }
    field = filtered_field(field, encoding, options, fields);
    for (int index = 0; index < 3; ++index) {
      field[index].each([&](int x, int y) { result[index].at(x, (y * fields) + parity) = field[index].at(x, y); });
    }
  }
  return result;
}

}  // namespace reference
