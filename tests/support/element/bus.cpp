#include "tests/support/element/bus.h"

#include <stdexcept>
#include <utility>

namespace test {
namespace {

void flatten(const GValue* value, std::vector<double>& result) {
  if (value == nullptr) throw std::runtime_error("The message lacks a field");
  if (GST_VALUE_HOLDS_ARRAY(value)) {
    for (guint index = 0; index < gst_value_array_get_size(value); ++index) {
      flatten(gst_value_array_get_value(value, index), result);
    }
  } else if (G_VALUE_HOLDS_BOOLEAN(value)) {
    result.push_back(g_value_get_boolean(value));
  } else {
    GValue real = G_VALUE_INIT;
    g_value_transform(value, g_value_init(&real, G_TYPE_DOUBLE));
    result.push_back(g_value_get_double(&real));
  }
}

bool is_ours(GstObject* source) {
  const std::string type = G_OBJECT_TYPE_NAME(source);
  return type == "GstCudaTonemap" || type == "GstExrFloatDec" || type == "GstDolbyRpuParse";
}

}  // namespace

BusLog::BusLog(ObjectRef<GstBus> bus) : bus_(std::move(bus)) {
  gst_bus_set_sync_handler(
      bus_.get(), [](GstBus*, GstMessage* message, gpointer self) { return static_cast<BusLog*>(self)->note(message); },
      this, nullptr);
}

BusLog::~BusLog() {
  gst_bus_set_sync_handler(bus_.get(), nullptr, nullptr, nullptr);
  gst_bus_set_flushing(bus_.get(), TRUE);
}

// What ends a run stays on the bus, to be waited for.
GstBusSyncReply BusLog::note(GstMessage* message) {
  const std::scoped_lock lock(mutex_);
  const GstMessageType type = GST_MESSAGE_TYPE(message);
  if ((type == GST_MESSAGE_ERROR || type == GST_MESSAGE_WARNING) && is_ours(GST_MESSAGE_SRC(message))) {
    (type == GST_MESSAGE_ERROR ? errors_ : warnings_).push_back(text_of(message));
  }
  if (gst_message_has_name(message, "cudatonemap-stats")) {
    stats_.emplace_back(gst_structure_copy(gst_message_get_structure(message)));
  }
  if (type == GST_MESSAGE_ERROR || type == GST_MESSAGE_EOS) return GST_BUS_PASS;
  gst_message_unref(message);
  return GST_BUS_DROP;
}

std::vector<std::string> BusLog::errors() const {
  const std::scoped_lock lock(mutex_);
  return errors_;
}

std::vector<std::string> BusLog::warnings() const {
  const std::scoped_lock lock(mutex_);
  return warnings_;
}

std::vector<Structure> BusLog::take_stats() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(stats_, {});
}

std::string text_of(GstMessage* message) {
  const GValue* error = gst_structure_get_value(gst_message_get_structure(message), "gerror");
  return static_cast<const GError*>(g_value_get_boxed(error))->message;
}

std::vector<double> numbers(const Structure& stats, const char* field) {
  std::vector<double> result;
  flatten(gst_structure_get_value(stats.get(), field), result);
  return result;
}

double number(const Structure& stats, const char* field) { return numbers(stats, field).at(0); }

}  // namespace test
