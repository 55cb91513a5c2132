// The code between measuring a frame and remapping it is written once, for a "team" of cooperating threads. A team is
// one CPU thread (SerialTeam) or one GPU thread block (cuda/kernels/block_team.cuh). Every call returns the same value
// to all members and, except start(), acts as a barrier, so the next call can read what it wrote.
#pragma once

#include <array>
#include <cstddef>
#include <functional>

#include "core/support/portable.h"

namespace tonemap {

template <std::size_t kCount>
using Sums = std::array<float, kCount>;

struct SerialTeam {
  // One member calls `body()`, after all have arrived. each(1, ...) is quicker if no member still reads what it writes.
  template <class Body>
  static void once(Body body) {
    body();
  }

  template <class Body>
  static void each(int count, Body body) {
    for (int index = 0; index < count; ++index) body(index);
  }

  // Like each(), but what it writes can only be read after the next call.
  template <class Body>
  static void start(int count, Body body) {
    each(count, body);
  }

  // Adds up `term(index)`, a Sums, over all indices below `count`.
  template <class Term>
  static auto sum(int count, Term term) {
    decltype(term(0)) result{};
    std::array<double, result.size()> totals{};
    for (int index = 0; index < count; ++index) {
      const auto terms = term(index);
      for (std::size_t part = 0; part < totals.size(); ++part) totals[part] += terms[part];
    }
    for (std::size_t part = 0; part < totals.size(); ++part) result[part] = static_cast<float>(totals[part]);
    return result;
  }

  // The largest `term(index)` for indices below `count`, or 0 if all are negative.
  template <class Term>
  static float largest(int count, Term term) {
    float result = 0;
    for (int index = 0; index < count; ++index) result = std::max(result, term(index));
    return result;
  }

  // An inclusive scan of at most kNodes terms.
  template <class T, class Term, class Combine>
  static void scan(int count, T* results, Term term, Combine combine) {
    for (int index = 0; index < count; ++index) {
      results[index] = index == 0 ? term(0) : combine(results[index - 1], term(index));
    }
  }
};

struct Greater {
  template <class T>
  TONEMAP_SHARED T operator()(T a, T b) const {
    return maximum(a, b);
  }
};

}  // namespace tonemap
