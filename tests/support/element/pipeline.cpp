#include "tests/support/element/pipeline.h"

#include <gst/app/gstappsink.h>

#include <stdexcept>

namespace test {
namespace {

ObjectRef<GstElement> parse(const std::string& description) {
  GError* error = nullptr;
  GstElement* pipeline = gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  const std::unique_ptr<GError, tonemap::gst::Free<g_error_free>> owned(error);
  if (pipeline == nullptr) throw std::runtime_error(description + ": " + error->message);
  return ObjectRef<GstElement>(GST_ELEMENT(gst_object_ref_sink(pipeline)));
}

}  // namespace

Pipeline::Pipeline(const std::string& description)
    : pipeline_(parse(description)), log_(ObjectRef<GstBus>(gst_element_get_bus(get()))) {}

ObjectRef<GstElement> Pipeline::element(const char* name) const {
  return ObjectRef<GstElement>(gst_bin_get_by_name(GST_BIN(get()), name));
}

bool Pipeline::run(int timeout_seconds) {
  if (gst_element_set_state(get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) return false;
  const tonemap::gst::Message end(gst_bus_timed_pop(log_.bus(), timeout_seconds * GST_SECOND));
  if (!end) throw std::runtime_error("The pipeline did not finish");
  return GST_MESSAGE_TYPE(end.get()) == GST_MESSAGE_EOS;
}

std::vector<tonemap::gst::MiniRef<GstSample>> Pipeline::samples(const char* sink) const {
  std::vector<tonemap::gst::MiniRef<GstSample>> result;
  // The sink writes to its own sample at a flush.
  while (const tonemap::gst::MiniRef<GstSample> sample{
      gst_app_sink_try_pull_sample(GST_APP_SINK(element(sink).get()), 0)}) {
    result.emplace_back(gst_sample_copy(sample.get()));
  }
  return result;
}

}  // namespace test
