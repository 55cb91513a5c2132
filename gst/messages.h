// The log, and errors and warnings on the bus.
#pragma once

#include <gst/gst.h>

#include <stdexcept>
#include <string>

GST_DEBUG_CATEGORY_EXTERN(cudatonemap_debug);
#define GST_CAT_DEFAULT cudatonemap_debug

namespace tonemap::gst {

// A failure with its own GStreamer error code. Any other exception is posted as a failure of the library.
class Failure : public std::runtime_error {
 public:
  Failure(GstStreamError code, const std::string& text) : Failure(GST_STREAM_ERROR, code, text) {}
  Failure(GstResourceError code, const std::string& text) : Failure(GST_RESOURCE_ERROR, code, text) {}

  GQuark domain() const { return domain_; }
  int code() const { return code_; }
  Failure with_prefix(const std::string& prefix) const { return {domain_, code_, prefix + what()}; }

 private:
  Failure(GQuark domain, int code, const std::string& text) : std::runtime_error(text), domain_(domain), code_(code) {}

  GQuark domain_;
  int code_;
};

void post_error(GstElement* element, const std::exception& cause) noexcept;
void post_warning(GstElement* element, const std::exception& cause) noexcept;

// Runs `body`, and gives this error code to what the mapper throws in it.
auto failing_as(auto code, const auto& body) try { return body(); } catch (const std::runtime_error& cause) {
  throw Failure(code, cause.what());
}

// Runs `body`. An exception, which must not cross into C, becomes an error message and false.
bool guarded(GstElement* element, const auto& body) noexcept {
  try {
    body();
    return true;
  } catch (const std::exception& cause) {
    post_error(element, cause);
    return false;
  }
}

}  // namespace tonemap::gst
