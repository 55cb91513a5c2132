// What an element or a pipeline has said.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "gst/handles.h"

namespace test {

using tonemap::gst::ObjectRef;
using tonemap::gst::Structure;

class BusLog {
 public:
  // Takes every message off the bus as it is posted. Errors and warnings of other makers' elements are dropped.
  explicit BusLog(ObjectRef<GstBus> bus);
  BusLog(const BusLog&) = delete;
  BusLog& operator=(const BusLog&) = delete;
  ~BusLog();

  GstBus* bus() const { return bus_.get(); }
  std::vector<std::string> errors() const;
  std::vector<std::string> warnings() const;

  // Since the last call.
  std::vector<Structure> take_stats();

 private:
  GstBusSyncReply note(GstMessage* message);

  ObjectRef<GstBus> bus_;
  mutable std::mutex mutex_;
  std::vector<std::string> errors_;
  std::vector<std::string> warnings_;
  std::vector<Structure> stats_;
};

// Of an error or a warning.
std::string text_of(GstMessage* message);

double number(const Structure& stats, const char* field);

// Nested arrays come out flat.
std::vector<double> numbers(const Structure& stats, const char* field);

}  // namespace test
