#pragma once

// How an item of fold() goes through a tensor, a run at each step. Where every walker is plain, it requests
// several runs and then receives them. Else it fetches one at a time.

#include "elementwise/lines.hpp"

namespace gridkeel::ml {

/// Stands for a parameter, T or float, that is read once for a whole walk.
template <class T>
struct Steady {};
/// Stands for one, T or float, of a single element.
template <class T>
struct Scalar {};
/// Stands for floats that are fastest where each line has one value.
struct Level {};

template <class T>
struct StoredType<Steady<T>> : StoredType<T> {};
template <class T>
struct StoredType<Scalar<T>> : StoredType<T> {};
template <>
struct StoredType<Level> : StoredType<Half> {};  // They do not shorten a run.

/// Bit i says whether kind i is steady.
template <class... Kinds>
constexpr unsigned steady_bits = 0;
template <class Kind, class... More>
constexpr unsigned steady_bits<Kind, More...> = steady_bits<More...> << 1;
template <class T, class... More>
constexpr unsigned steady_bits<Steady<T>, More...> = steady_bits<More...> << 1 | 1;

/// Where a walk has come to in a tensor.
template <class Element, int Count>
class WalkPosition {
 public:
  GK_HD WalkPosition(const Operand& operand, Index line_offset, Index stride, const Place<Count>& first)
      : operand_(operand), offset_(line_offset + first.column * operand.step), stride_(stride) {}

  GK_HD auto fetch(const Place<Count>& at) { return next_line(at).fetch(at); }
  GK_HD void put(const Place<Count>& at, const float* values) { next_line(at).put(at, values); }

 protected:
  GK_HD const Operand& operand() const { return operand_; }
  GK_HD Index offset() const { return offset_; }
  GK_HD Index stride() const { return stride_; }

  /// Of the run's first element.
  GK_HD Index next_offset() {
    offset_ += stride_;
    return offset_ - stride_;
  }

 private:
  GK_HD Line<Element, Count> next_line(const Place<Count>& at) {
    return {operand_, next_offset() - at.column * operand_.step, at.column};
  }

  const Operand& operand_;
  Index offset_, stride_;
};

template <class T, int Count>
class Walker : public WalkPosition<T, Count> {
 public:
  using Request = Wide<T, Count>;
  using WalkPosition<T, Count>::WalkPosition;

  GK_HD bool is_plain() const {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(data()) + this->offset() * sizeof(T);
    return data() == nullptr ||
           (this->operand().step == 1 && (address | this->stride() * sizeof(T)) % alignof(Request) == 0);
  }

  GK_HD Request request() { return Request::load(data() + this->next_offset()); }
  GK_HD static Request receive(const Request& requested) { return requested; }

  /// Sends for the run so many steps ahead, as far as the cache.
  GK_HD void announce(int steps) const { prefetch(data() + this->offset() + steps * this->stride()); }

  /// Does nothing for a tensor with no data.
  GK_HD void put_plain(const float* values) {
    if (data() != nullptr) Request::round(values).store(data() + this->next_offset());
  }

 private:
  GK_HD T* data() const { return static_cast<T*>(this->operand().data); }
};

/// A run of equal elements.
struct Repeated {
  float value;
  GK_HD float operator[](int /*i*/) const { return value; }
};

template <int Count>
class Walker<Level, Count> : public WalkPosition<float, Count> {
 public:
  using Request = Repeated;
  using WalkPosition<float, Count>::WalkPosition;

  GK_HD bool is_plain() const { return this->operand().step == 0; }
  GK_HD Request request() {
    const auto* values = static_cast<const float*>(this->operand().data);
    return Repeated{values[this->next_offset()]};
  }
  GK_HD static Request receive(Request requested) { return requested; }
  GK_HD static void announce(int /*steps*/) {}
};

/// Gives the same run at each step.
template <class Run, int Count>
class Stander {
 public:
  struct Request {};

  GK_HD explicit Stander(const Run& run) : run_(run) {}

  GK_HD static bool is_plain() { return true; }
  GK_HD static Request request() { return {}; }
  GK_HD const Run& receive(Request /*requested*/) const { return run_; }
  GK_HD const Run& fetch(const Place<Count>& /*at*/) const { return run_; }
  GK_HD static void announce(int /*steps*/) {}

 private:
  Run run_;
};

template <class T, int Count>
class Walker<Steady<T>, Count> : public Stander<Floats<Count>, Count> {
 public:
  GK_HD Walker(const Operand& operand, Index line_offset, Index /*stride*/, const Place<Count>& first)
      : Stander<Floats<Count>, Count>(
            Line<OrFloat<T>, Count>(operand, line_offset, first.column).fetch(first)) {}
};

template <class T, int Count>
class Walker<Scalar<T>, Count> : public Stander<Repeated, Count> {
 public:
  GK_HD Walker(const Operand& operand, Index /*line_offset*/, Index /*stride*/, const Place<Count>& /*first*/)
      : Stander<Repeated, Count>({Line<OrFloat<T>, Count>(operand, 0, 0).element(0)}) {}
};

}  // namespace gridkeel::ml
