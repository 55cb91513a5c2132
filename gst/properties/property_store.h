// What the streaming thread of one element shares with all other threads. Any thread may call it.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "core/settings/framing.h"
#include "mapper/options/options.h"

namespace tonemap::gst {

// What other threads need to know of the running stream.
struct StreamFacts {
  Backend active_backend = Backend::kAuto;  // kAuto while the element is stopped
  Direction orientation = Direction::kIdentity;
  std::optional<VideoFormat> input;  // black and white levels are checked against it
  std::optional<Size> picture_size;  // a new crop is checked against it
  std::optional<Framing> framing;    // of the latest frame, unless that was passed through
};

class PropertyStore {
 public:
  // A change that is refused changes nothing. It throws here while the element runs, and otherwise from start(), unless
  // a later change of the same `subject` succeeds.
  void change(const std::string& subject, const std::function<void(Options&)>& change);

  // One consistent copy, made without allocating.
  Options options() const;

  Options start();
  void stop();

  StreamFacts facts() const;
  void update_facts(const auto& update) {
    const std::scoped_lock lock(mutex_);
    update(facts_);
  }

  // Empty until a frame has reported.
  std::optional<Report> latest_report() const;
  void set_latest_report(const Report& report);

 private:
  std::mutex change_mutex_;  // held through a change, which may read a file, so that frames need not wait for it
  mutable std::mutex mutex_;
  Options options_;
  std::map<std::string, std::string> refusals_;
  bool is_running_ = false;
  StreamFacts facts_;
  std::optional<Report> latest_report_;
};

}  // namespace tonemap::gst
