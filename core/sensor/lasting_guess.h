// A discrete guess about a sensor that outlasts a disturbance, but gives way to frames that keep contradicting it.
#pragma once

#include "core/base/portable.h"
#include "core/sensor/tuning.h"

namespace tonemap {

template <class Value>
struct LastingGuess {
  Value value;            // Value{} until the first frame gives evidence
  float support_seconds;  // the time that frames have agreed with the value, minus the time they have not

  TONEMAP_SHARED void start(Value own) { *this = {own, tuning::kFirstSupportSeconds}; }

  // Whether one contradicting frame, arriving after `seconds`, could change the value.
  TONEMAP_SHARED bool may_change(float seconds) const {
    return minimum(support_seconds, +tuning::kOutlastedSeconds) < seconds || value == Value{};
  }

  // `own` is what this frame alone suggests. Weak evidence only overturns a guess that is not yet established.
  TONEMAP_SHARED void follow(Value own, bool is_strong, float seconds) {
    if (own == value) {
      support_seconds = minimum(support_seconds + seconds, +tuning::kEstablishedSeconds);
      return;
    }
    if (!is_strong && support_seconds >= tuning::kEstablishedSeconds) return;
    support_seconds = minimum(support_seconds, +tuning::kOutlastedSeconds) - seconds;
    if (support_seconds < 0) start(own);
  }
};

}  // namespace tonemap
