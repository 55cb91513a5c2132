// The code between measuring a frame and remapping it is written once, for a "team" of cooperating threads. A team is
// one CPU thread (SerialTeam) or one GPU thread block (cuda/block_team.cuh). Every call returns the same value
// to all members and, except start() and start_in(), acts as a barrier, so the next call can read what it wrote.
#pragma once

#include <array>
#include <cstddef>
#include <functional>

#include "core/base/geometry.h"
#include "core/base/portable.h"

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

  // Like each(), for a long body and a count that is usually below the team's size.
  template <class Body>
  static void each_of_few(int count, Body body) {
    each(count, body);
  }

  // Returns the counter's value and raises it by one. Members may call this at the same time.
  static int claim(int& counter) { return counter++; }

  // Like each(), but what it writes can only be read after the next call.
  template <class Body>
  static void start(int count, Body body) {
    each(count, body);
  }

  // Calls `body(x, y)` for each place of a rectangle of kWidth by kHeight, or of a `part` at its upper left.
  template <int kWidth, int kHeight, class Body>
  static void each_in(Body body) {
    each_in<kWidth, kHeight>({kWidth, kHeight}, body);
  }

  template <int kWidth, int kHeight, class Body>
  static void each_in(Size part, Body body) {
    for (int y = 0; y < part.height; ++y) {
      for (int x = 0; x < part.width; ++x) body(x, y);
    }
  }

  // Like each_in(), but no barrier. A place goes to the same member in each call with that size.
  template <int kWidth, int kHeight, class Body>
  static void start_in(Size part, Body body) {
    each_in<kWidth, kHeight>(part, body);
  }

  // Fills `keys` with `key(index)` for the indices below `count`, in rising order. `key` may read `keys[index]`. On the
  // GPU only the team of cuda/clean/clean.cu has this.
  template <class Keys, class Key>
  static void sort(int count, Keys& keys, Key key) {
    for (int index = 0; index < count; ++index) keys[index] = key(index);
    std::sort(keys.begin(), keys.begin() + count);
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
