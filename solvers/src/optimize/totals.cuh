#pragma once

#include <array>
#include <cstring>

#include "gridkeel/core/reduce.cuh"
#include "optimize/totals.hpp"

namespace gridkeel::solvers {

/// The smaller of two numbers.
struct Minimum {
  template <class T>
  GK_HD T operator()(const T& a, const T& b) const {
    return detail::smaller(a, b);
  }
};

template <class Value, class Combine, class Transform>
Value Totals::reduce(Index count, Value identity, const Combine& combine, const Transform& transform) {
  static_assert(sizeof(Value) % sizeof(double) == 0);
  std::array<double, sizeof(Value) / sizeof(double)> words{};
  transform_reduce(device_, count, identity, combine, transform,
                   detail::StoreResult<Value>{reinterpret_cast<Value*>(result_.data())});
  download(device_, result_.span().first(words.size()), words);
  std::memcpy(static_cast<void*>(&identity), words.data(), sizeof(Value));
  return identity;
}

}  // namespace gridkeel::solvers
