#pragma once

#include <vector>

#include "gridkeel/core/buffer.hpp"

namespace gridkeel::solvers {

/// Vectors of one length in a device's memory.
template <class T>
using Columns = std::vector<const T*>;

/// A ring of the latest steps s and the changes y in the gradient over them. Pair 0 is the oldest.
template <class T>
class History {
 public:
  History(const Device& device, Index unknowns, int capacity)
      : unknowns_(unknowns),
        stride_(detail::ceil_div(unknowns, alignment) * alignment),
        capacity_(capacity),
        storage_(device, 2 * stride_ * capacity) {}

  int capacity() const { return capacity_; }
  int size() const { return size_; }
  /// Where a pair is kept, for as long as it is.
  int slot(int pair) const { return (oldest_ + pair) % capacity_; }

  Columns<T> steps() const { return columns(0); }
  Columns<T> changes() const { return columns(capacity_); }

  /// Where the next pair is built. In a full ring that is over the oldest: call make_room() once it is read.
  Span<T> next_step() { return storage_.span().subspan(slot(size_) * stride_, unknowns_); }
  Span<T> next_change() { return storage_.span().subspan((capacity_ + slot(size_)) * stride_, unknowns_); }

  void make_room() {
    if (size_ < capacity_) return;
    oldest_ = slot(1);
    --size_;
  }
  void keep_next() { ++size_; }
  void clear() { size_ = 0; }

 private:
  /// In elements, so that a warp's loads start on a cache line.
  static constexpr Index alignment = 32;

  Columns<T> columns(int first) const {
    Columns<T> result(size_);
    for (int pair = 0; pair < size_; ++pair) result[pair] = storage_.data() + (first + slot(pair)) * stride_;
    return result;
  }

  Index unknowns_, stride_;
  int capacity_;
  int oldest_ = 0;
  int size_ = 0;
  Buffer<T> storage_;
};

}  // namespace gridkeel::solvers
