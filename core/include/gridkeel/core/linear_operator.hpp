#pragma once

#include <functional>
#include <utility>

#include "gridkeel/core/detail/checks.hpp"
#include "gridkeel/core/device.hpp"
#include "gridkeel/core/error.hpp"

namespace gridkeel {

template <class T>
class LinearOperator;

namespace detail {
/// How many vectors an operator's input and output hold. Throws InvalidArgument unless they agree.
Index count_vectors(Index input_size, Index input_length, Index output_size, Index output_length);
void check_operator_shape(Index rows, Index columns);

/// Counts the assignments to an operator, after which the addresses that a plan has recorded are stale.
class Revision {
 public:
  Revision() = default;
  Revision(const Revision& /*other*/) noexcept {}
  Revision& operator=(const Revision& other) noexcept {
    if (this != &other) ++number_;
    return *this;
  }

  template <class T>
  static Index of(const LinearOperator<T>& linear_operator) {
    return linear_operator.revision_.number_;
  }

 private:
  Index number_ = 0;
};
}  // namespace detail

/// A linear map on one device. Derive from it, or pass lambdas to FunctionOperator.
template <class T>
class LinearOperator {
 public:
  virtual ~LinearOperator() = default;

  const Device& device() const { return device_; }
  Index rows() const { return rows_; }
  Index columns() const { return columns_; }

  /// Enqueues y = A x. The two hold one vector each, or equally many end to end, and do not overlap.
  void apply(Span<const T> x, Span<T> y) const {
    if (const Index count = check(x, columns_, y, rows_); count > 0) do_apply(x, y, count);
  }
  /// Enqueues x = A^H y, likewise. Throws Unavailable unless has_adjoint().
  void adjoint(Span<const T> y, Span<T> x) const {
    if (const Index count = check(y, rows_, x, columns_); count > 0) do_adjoint(y, x, count);
  }

  virtual bool has_adjoint() const { return false; }
  /// Whether a CUDA graph may record the operator: after its first call, it only enqueues the same work on
  /// the device's stream, and neither allocates nor waits.
  virtual bool capturable() const { return false; }

 protected:
  LinearOperator(Device device, Index rows, Index columns)
      : device_(std::move(device)), rows_(rows), columns_(columns) {
    detail::check_operator_shape(rows, columns);
  }
  LinearOperator(const LinearOperator&) = default;
  LinearOperator(LinearOperator&&) noexcept = default;
  LinearOperator& operator=(const LinearOperator&) = default;
  LinearOperator& operator=(LinearOperator&&) noexcept = default;

  /// The spans are already checked, and hold `count` vectors.
  virtual void do_apply(Span<const T> x, Span<T> y, Index count) const = 0;
  virtual void do_adjoint(Span<const T> /*y*/, Span<T> /*x*/, Index /*count*/) const {
    throw Unavailable("this operator has no adjoint");
  }

 private:
  friend class detail::Revision;

  Index check(Span<const T> input, Index input_length, Span<T> output, Index output_length) const {
    detail::check_span(device_, input, "the operator's input");
    detail::check_span(device_, output, "the operator's output");
    detail::check_disjoint(input, output, "the operator's input and output");
    return detail::count_vectors(input.size(), input_length, output.size(), output_length);
  }

  Device device_;
  Index rows_, columns_;
  detail::Revision revision_;
};

/// Enqueues output = (some map) input, for one vector, on the device that it is given.
template <class T>
using VectorFunction = std::function<void(const Device& device, Span<const T> input, Span<T> output)>;

template <class T>
struct FunctionOperatorOptions {
  VectorFunction<T> adjoint;
  /// See LinearOperator::capturable.
  bool capturable = false;
};

/// An operator made of the caller's functions.
template <class T>
class FunctionOperator : public LinearOperator<T> {
 public:
  FunctionOperator(const Device& device, Index rows, Index columns, VectorFunction<T> function,
                   FunctionOperatorOptions<T> options = {})
      : LinearOperator<T>(device, rows, columns),
        function_(std::move(function)),
        options_(std::move(options)) {
    if (!function_) throw InvalidArgument("FunctionOperator: the function is empty");
  }

  bool has_adjoint() const override { return static_cast<bool>(options_.adjoint); }
  bool capturable() const override { return options_.capturable; }

 private:
  void do_apply(Span<const T> x, Span<T> y, Index count) const override { each(function_, x, y, count); }
  void do_adjoint(Span<const T> y, Span<T> x, Index count) const override {
    if (!has_adjoint()) LinearOperator<T>::do_adjoint(y, x, count);
    each(options_.adjoint, y, x, count);
  }

  void each(const VectorFunction<T>& function, Span<const T> input, Span<T> output, Index count) const {
    const Index input_length = input.size() / count;
    const Index output_length = output.size() / count;
    for (Index i = 0; i < count; ++i) {
      function(this->device(), input.subspan(i * input_length, input_length),
               output.subspan(i * output_length, output_length));
    }
  }

  VectorFunction<T> function_;
  FunctionOperatorOptions<T> options_;
};

}  // namespace gridkeel
