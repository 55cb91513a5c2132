// Warns, once each, of input that is probably misread and of settings that have no effect.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "core/clean/cleaner.h"
#include "mapper/formats/reading.h"

namespace tonemap {

struct Warning {
  enum class Cause : std::uint8_t { kSettings, kInput };

  Cause cause;
  std::string text;
};

class Adviser {
 public:
  // `dolby_remedy` tells the user of this front end how to get Dolby Vision metadata to the mapper.
  explicit Adviser(const char* dolby_remedy) : dolby_remedy_(dolby_remedy) {}

  void check_input(const Description& input, const Reading& reading);

  // `settings` are those that the engine gets, with coordinates that are relative to the whole frame.
  void check_settings(const Settings& settings, const Description& input, const VideoFormat& format);

  // Call this after a change of size, so that probe points and the metering region are checked again.
  void forget_places();

  void add(Warning::Cause cause, std::string text);
  bool has_warnings() const { return !warnings_.empty(); }
  std::optional<Warning> take_oldest();

 private:
  // Warns when a condition starts to hold. `held` is whether it held for the previous frame.
  void warn_when(bool holds, bool& held, const char* text);

  std::string doubt_about_tags(const Description& input, const Reading& reading) const;
  void check_region(const Rect& region, const Rect& shown);
  void check_probes(const ProbePoints& probes, const Rect& shown, const Rect& picture);
  void check_cleaning(const Settings& settings, const VideoFormat& input);
  void check_white_balance(const Settings& settings, const VideoFormat& input);

  const char* dolby_remedy_;
  std::deque<Warning> warnings_;
  bool has_doubted_tags_ = false;
  bool has_turned_fields_ = false;
  bool ignores_lens_ = false;
  bool stretches_lens_ = false;
  bool ignores_table_ = false;
  Cleaning ignored_cleaning_;
  bool exposes_codes_ = false;
  bool ignores_gains_ = false;
  bool lacks_probe_ = false;
  ProbePoints checked_probes_;
  bool has_stray_probes_ = false;
  Rect checked_region_;
  bool has_stray_region_ = false;
};

}  // namespace tonemap
