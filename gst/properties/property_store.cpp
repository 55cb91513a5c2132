#include "gst/properties/property_store.h"

#include <utility>

#include "core/sensor/sensor_plan.h"
#include "gst/messages.h"

namespace tonemap::gst {

void PropertyStore::change(const std::string& subject, const std::function<void(Options&)>& change) try {
  const std::scoped_lock change_lock(change_mutex_);
  Options changed = options();
  change(changed);
  const std::scoped_lock lock(mutex_);
  // Levels are only checked against each other while running. Before that, the other level may be about to change too.
  if (is_running_) check_levels(changed, facts_.input ? &*facts_.input : nullptr);
  if (facts_.picture_size && changed.crop != options_.crop) checked_crop(changed.crop, *facts_.picture_size);
  options_ = std::move(changed);
  refusals_.erase(subject);
} catch (const std::runtime_error& cause) {
  const std::string refusal = "Cannot set " + subject + ": " + cause.what();
  const std::scoped_lock lock(mutex_);
  if (is_running_) throw Failure(GST_RESOURCE_ERROR_SETTINGS, refusal + "; the old value stays");
  refusals_[subject] = refusal;
}

Options PropertyStore::options() const {
  const std::scoped_lock lock(mutex_);
  return options_;
}

Options PropertyStore::start() {
  const std::scoped_lock lock(mutex_);
  if (!refusals_.empty()) throw Failure(GST_RESOURCE_ERROR_SETTINGS, refusals_.begin()->second);
  check_levels(options_);
  is_running_ = true;
  latest_report_.reset();
  return options_;
}

void PropertyStore::stop() {
  const std::scoped_lock lock(mutex_);
  is_running_ = false;
  facts_ = {};
}

StreamFacts PropertyStore::facts() const {
  const std::scoped_lock lock(mutex_);
  return facts_;
}

std::optional<Report> PropertyStore::latest_report() const {
  const std::scoped_lock lock(mutex_);
  return latest_report_;
}

void PropertyStore::set_latest_report(const Report& report) {
  const std::scoped_lock lock(mutex_);
  latest_report_ = report;
}

}  // namespace tonemap::gst
