#include "gst/properties/property_store.h"

#include <utility>

#include "core/framing.h"
#include "core/plan/sensor_plan.h"
#include "gst/element/stats.h"
#include "gst/messages.h"

namespace tonemap::gst {

void PropertyStore::set(const Property& property, const GValue* value) {
  try {
    const Property::Change change = property.prepare(value);
    const std::scoped_lock lock(mutex_);
    Options changed = options_;
    change(changed);
    // Levels are only checked against each other while running. Before that, the other level may be about to change
    // too.
    if (running_caps_options_) check_levels(changed, input_ ? &*input_ : nullptr);
    if (picture_size_ && changed.crop != options_.crop) checked_crop(changed.crop, *picture_size_);
    options_ = std::move(changed);
    refusals_.erase(&property);
  } catch (const std::runtime_error& cause) {
    const std::string refusal = "Cannot set " + std::string(property.spec->name) + ": " + cause.what();
    const std::scoped_lock lock(mutex_);
    if (running_caps_options_) throw Failure(GST_RESOURCE_ERROR_SETTINGS, refusal + "; the old value stays");
    refusals_[&property] = refusal;
  }
}

void PropertyStore::get(const Property& property, GValue* value) const {
  const std::scoped_lock lock(mutex_);
  property.read(options_, value);
}

Options PropertyStore::start() {
  const std::scoped_lock lock(mutex_);
  if (!refusals_.empty()) throw Failure(GST_RESOURCE_ERROR_SETTINGS, refusals_.begin()->second);
  check_levels(options_);
  running_caps_options_ = wanted_caps_options();
  latest_report_.reset();
  return options_;
}

void PropertyStore::stop() {
  const std::scoped_lock lock(mutex_);
  running_caps_options_.reset();
  input_.reset();
  picture_size_.reset();
  tagged_direction_ = Direction::kIdentity;
  active_backend_ = Backend::kAuto;
}

Settings PropertyStore::settings() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<const Settings&>(options_);
}

CapsOptions PropertyStore::wanted_caps_options() const {
  const bool colored_palette = options_.palette != Palette::kGray && options_.palette != Palette::kBlackHot;
  return {options_.input_tags, options_.hdr_only,
          colored_palette || options_.view == View::kFalseColor || options_.lut};
}

CapsOptions PropertyStore::caps_options() const {
  const std::scoped_lock lock(mutex_);
  return running_caps_options_.value_or(wanted_caps_options());
}

bool PropertyStore::renew_caps_options() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(running_caps_options_, wanted_caps_options()) != wanted_caps_options();
}

void PropertyStore::set_input(const VideoFormat& input) {
  const std::scoped_lock lock(mutex_);
  check_levels(options_, &input);
  input_ = input;
}

Geometry PropertyStore::geometry() const {
  const std::scoped_lock lock(mutex_);
  const bool follows_tag = options_.direction == Direction::kAuto;
  return {options_.crop, follows_tag ? tagged_direction_ : options_.direction, follows_tag};
}

void PropertyStore::set_tagged_direction(Direction direction) {
  const std::scoped_lock lock(mutex_);
  tagged_direction_ = direction;
}

void PropertyStore::set_picture_size(Size size) {
  const std::scoped_lock lock(mutex_);
  picture_size_ = size;
}

Backend PropertyStore::active_backend() const {
  const std::scoped_lock lock(mutex_);
  return active_backend_;
}

void PropertyStore::set_active_backend(Backend backend) {
  const std::scoped_lock lock(mutex_);
  active_backend_ = backend;
}

Structure PropertyStore::latest_stats() const {
  const std::scoped_lock lock(mutex_);
  return latest_report_ ? stats_structure(*latest_report_) : nullptr;
}

void PropertyStore::set_latest_report(const Report& report) {
  const std::scoped_lock lock(mutex_);
  latest_report_ = report;
}

}  // namespace tonemap::gst
