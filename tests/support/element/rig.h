// One cudatonemap element, fed frame by frame on the calling thread.
#pragma once

#include <gst/check/gstharness.h>

#include <string>

#include "tests/support/buffers.h"
#include "tests/support/element/bus.h"

namespace test {

// "name=value name=value", as on a command line.
void set_properties(GstElement* element, const std::string& properties);

ObjectRef<GstElement> make_element(const char* factory, const std::string& properties = "");

// The error of a cudatonemap that cannot start, or nothing.
std::string failure_to_start(const std::string& properties);

// What upstream answers to the latency query.
enum class Source : std::uint8_t { kCamera, kFile };

class Rig {
 public:
  // An output with no format leaves the choice to the element. Without a `context` it takes the shared one.
  Rig(const std::string& properties, const Video& input, const Video& output, GstContext* context = nullptr,
      Source source = Source::kCamera);
  Rig(const std::string& properties, const Video& input, const Video& output, Source source)
      : Rig(properties, input, output, nullptr, source) {}

  GstElement* element() const { return element_.get(); }
  GstHarness* harness() const { return harness_.get(); }
  BusLog& log() { return log_; }
  void set(const std::string& properties) { set_properties(element(), properties); }
  void renegotiate(const Video& input, const Video& output);

  // Gives the buffer the next timestamp. Null if the element refuses it.
  Buffer push(Buffer input);

  // Throws if the element refuses it.
  Picture process(const Picture& codes);
  Picture process(const Image& nits) { return process(input_.encode(nits)); }

  // Has the element write into `output` in place of a buffer of its pool.
  GstFlowReturn transform_into(GstBuffer* input, GstBuffer* output);

  // As a flushing seek does.
  void flush();

  // Ends the stream, and gives its messages.
  std::vector<Structure> finish();

  std::string output_caps() const;

 private:
  BusLog log_;
  ObjectRef<GstElement> element_;
  std::unique_ptr<GstHarness, tonemap::gst::Free<gst_harness_teardown>> harness_;
  Video input_;
  Video output_;
  guint64 frames_ = 0;
};

}  // namespace test
