#include "gst/messages.h"

#include <new>

GST_DEBUG_CATEGORY(cudatonemap_debug);

namespace tonemap::gst {
namespace {

void post(GstElement* element, GstMessageType type, const std::exception& cause) {
  GQuark domain = GST_LIBRARY_ERROR;
  int code = GST_LIBRARY_ERROR_FAILED;
  const char* text = cause.what();
  if (const auto* failure = dynamic_cast<const Failure*>(&cause)) {
    domain = failure->domain();
    code = failure->code();
  } else if (dynamic_cast<const std::bad_alloc*>(&cause) != nullptr) {
    domain = GST_RESOURCE_ERROR;
    code = GST_RESOURCE_ERROR_NO_SPACE_LEFT;
    text = "Out of host memory";
  }
  GST_WARNING_OBJECT(element, "%s", text);
  // The text may quote a user's file, in any encoding.
  gst_element_message_full(element, type, domain, code, g_utf8_make_valid(text, -1), nullptr, __FILE__, __func__,
                           __LINE__);
}

}  // namespace

void post_error(GstElement* element, const std::exception& cause) noexcept { post(element, GST_MESSAGE_ERROR, cause); }

void post_warning(GstElement* element, const std::exception& cause) noexcept {
  post(element, GST_MESSAGE_WARNING, cause);
}

}  // namespace tonemap::gst
