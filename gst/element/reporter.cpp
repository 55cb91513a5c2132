#include "gst/element/reporter.h"

#include "gst/properties/value_array.h"
#include "mapper/statistics.h"

namespace tonemap::gst {

Structure stats_structure(const Report& report) {
  Structure stats(gst_structure_new("cudatonemap-stats", "timestamp", G_TYPE_UINT64,
                                    static_cast<guint64>(report.timestamp), nullptr));
  for_each_statistic(report, [&](const char* name, const auto& statistic) {
    GValue value = value_of(statistic);
    gst_structure_take_value(stats.get(), name, &value);
  });
  return stats;
}

void Reporter::post(Engine& engine, bool wait) {
  if (!expects_reports_) return;
  // With a full ring the oldest report is waited for, so that no frame's message is lost.
  while (engine.take_report(report_, wait || engine.has_full_reports())) {
    store_.set_latest_report(report_);
    gst_element_post_message(element_,
                             gst_message_new_element(GST_OBJECT(element_), stats_structure(report_).release()));
  }
  expects_reports_ = !wait;
}

}  // namespace tonemap::gst
