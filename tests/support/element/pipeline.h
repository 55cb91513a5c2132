// Whole pipelines.
#pragma once

#include <string>

#include "tests/support/buffers.h"
#include "tests/support/element/bus.h"

namespace test {

class Pipeline {
 public:
  explicit Pipeline(const std::string& description);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() { stop(); }

  GstElement* get() const { return pipeline_.get(); }
  ObjectRef<GstElement> element(const char* name) const;
  BusLog& log() { return log_; }

  // Plays to the end. False on an error; throws if it takes too long.
  bool run(int timeout_seconds = 60);
  void stop() { gst_element_set_state(get(), GST_STATE_NULL); }

  // What has reached the appsink of this name.
  std::vector<tonemap::gst::MiniRef<GstSample>> samples(const char* sink = "out") const;

 private:
  ObjectRef<GstElement> pipeline_;
  BusLog log_;
};

// The end of a description, for samples().
inline constexpr const char* kKeep = " ! appsink name=out sync=false wait-on-eos=false ";

}  // namespace test
