// Posts an engine's reports as cudatonemap-stats messages.
#pragma once

#include "core/engine.h"
#include "gst/handles.h"
#include "gst/properties/property_store.h"

namespace tonemap::gst {

Structure stats_structure(const Report& report);

class Reporter {
 public:
  Reporter(GstElement* element, PropertyStore& store) : element_(element), store_(store) {}

  // Call this for each frame that has been submitted with post-messages.
  void expect_report() { expects_reports_ = true; }

  // Posts the reports of finished frames, or with `wait` those of all frames.
  void post(Engine& engine, bool wait);

 private:
  GstElement* element_;
  PropertyStore& store_;
  Report report_{};
  bool expects_reports_ = false;
};

}  // namespace tonemap::gst
