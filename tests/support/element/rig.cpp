#include "tests/support/element/rig.h"

#include <gst/base/gstbasetransform.h>

#include <sstream>
#include <stdexcept>

#include "tests/support/machine.h"

namespace test {

void set_properties(GstElement* element, const std::string& properties) {
  std::istringstream words(properties);
  for (std::string word; words >> word;) {
    const std::string name = word.substr(0, word.find('='));
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), name.c_str()) == nullptr) {
      throw std::runtime_error("No property " + name);
    }
    gst_util_set_object_arg(G_OBJECT(element), name.c_str(), word.substr(name.size() + 1).c_str());
  }
}

ObjectRef<GstElement> make_element(const char* factory, const std::string& properties) {
  ObjectRef<GstElement> element(GST_ELEMENT(gst_object_ref_sink(gst_element_factory_make(factory, nullptr))));
  set_properties(element.get(), properties);
  return element;
}

std::string failure_to_start(const std::string& properties) {
  const BusLog log(ObjectRef<GstBus>{gst_bus_new()});
  const ObjectRef<GstElement> element = make_element("cudatonemap", properties);
  gst_element_set_bus(element.get(), log.bus());
  const bool fails = gst_element_set_state(element.get(), GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE;
  gst_element_set_state(element.get(), GST_STATE_NULL);
  return fails ? log.errors().at(0) : "";
}

Rig::Rig(const std::string& properties, const Video& input, const Video& output, GstContext* context, Source source)
    : log_(ObjectRef<GstBus>(gst_bus_new())), element_(make_element("cudatonemap", properties)) {
  gst_element_set_bus(element(), log_.bus());
  if (context == nullptr) context = shared_gpu_context();
  if (context != nullptr) gst_element_set_context(element(), context);
  // The harness would abort.
  if (gst_element_set_state(element(), GST_STATE_PAUSED) == GST_STATE_CHANGE_FAILURE) {
    gst_element_set_state(element(), GST_STATE_NULL);
    throw std::runtime_error(log_.errors().at(0));
  }
  harness_.reset(gst_harness_new_with_element(element(), "sink", "src"));
  gst_harness_set_live(harness(), source == Source::kCamera);
  renegotiate(input, output);
}

void Rig::renegotiate(const Video& input, const Video& output) {
  input_ = input;
  output_ = output;
  if (!output.format.empty()) gst_harness_set_sink_caps_str(harness(), output.caps().c_str());
  // The harness's own call would abort if the caps were refused.
  const Caps caps(gst_caps_from_string(input.caps().c_str()));
  gst_harness_push_event(harness(), gst_event_new_caps(caps.get()));
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_harness_push_event(harness(), gst_event_new_segment(&segment));
}

Buffer Rig::push(Buffer input) {
  GST_BUFFER_PTS(input.get()) = gst_util_uint64_scale(frames_++, GST_SECOND, input_.fps);
  const GstFlowReturn flow = gst_harness_push(harness(), input.release());
  // The harness keeps every event.
  while (GstEvent* event = gst_harness_try_pull_event(harness())) gst_event_unref(event);
  while (GstEvent* event = gst_harness_try_pull_upstream_event(harness())) gst_event_unref(event);
  return Buffer(flow == GST_FLOW_OK ? gst_harness_try_pull(harness()) : nullptr);
}

Picture Rig::process(const Picture& codes) {
  const Buffer output = push(to_buffer(codes, input_));
  if (!output) throw std::runtime_error(log_.errors().empty() ? "No frame came out" : log_.errors().back());
  return to_picture(output.get(), output_);
}

GstFlowReturn Rig::transform_into(GstBuffer* input, GstBuffer* output) {
  return GST_BASE_TRANSFORM_GET_CLASS(element())->transform(GST_BASE_TRANSFORM(element()), input, output);
}

void Rig::flush() {
  gst_harness_push_event(harness(), gst_event_new_flush_start());
  gst_harness_push_event(harness(), gst_event_new_flush_stop(TRUE));
  renegotiate(input_, output_);
}

std::vector<Structure> Rig::finish() {
  gst_harness_push_event(harness(), gst_event_new_eos());
  return log_.take_stats();
}

std::string Rig::output_caps() const {
  const Caps caps(gst_pad_get_current_caps(harness()->sinkpad));
  return caps ? tonemap::gst::to_string(caps.get()) : "";
}

}  // namespace test
