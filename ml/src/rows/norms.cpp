// The layer, RMS and group norms' arguments.

#include <fmt/format.h>

#include <limits>

#include "gridkeel/ml/normalization.hpp"
#include "rows/norm.hpp"
#include "tensor/checks.hpp"

namespace gridkeel::ml {
namespace {

/// A call's tensors. A forward pass has no gradients, and a backward pass no y.
struct Tensors {
  const ConstTensorView& x;
  MaybeTensor weight, bias, y, y_gradient;
  LayerGradients gradients;
};

void check_tensors(const TensorChecks& check, const Tensors& tensors,
                   const std::vector<Index>& parameter_shape) {
  const Named x("x", tensors.x), weight("the weight", tensors.weight), bias("the bias", tensors.bias),
      y("y", tensors.y), given("y's gradient", tensors.y_gradient), of_x("x's gradient", tensors.gradients.x),
      of_weight("the weight's gradient", tensors.gradients.weight),
      of_bias("the bias's gradient", tensors.gradients.bias);
  check.layer_type(x);
  for (const Named& other : {y, given, of_x}) check.alike(other, tensors.x);
  for (const Named& parameter : {weight, bias, of_weight, of_bias})
    check.parameter(parameter, tensors.x.type(), parameter_shape);
  check.memory({y ? x.unless(*y.tensor) : x, weight, bias, given}, {y, of_x, of_weight, of_bias});
}

Norm plan_row_norm(const TensorChecks& check, bool centres, const Tensors& tensors,
                   const NormOptions& options) {
  const double epsilon = options.epsilon.value_or(centres ? 1e-5 : std::numeric_limits<float>::epsilon());
  check.within("epsilon", epsilon, 0);
  if (options.axes < 1 || options.axes > tensors.x.rank())
    check.refuse(fmt::format("{} has no rows of {} axes", describe({"x", tensors.x}), options.axes));
  const std::vector<Index> extents = extents_of(tensors.x);
  check_tensors(check, tensors, {extents.end() - options.axes, extents.end()});
  return {centres, static_cast<float>(epsilon), options.axes, 0, options.weight, options.bias};
}

/// Views a group norm's tensors as Norm says.
class Groups {
 public:
  Groups(const TensorChecks& check, const Tensors& tensors, Index groups, const GroupNormOptions& options)
      : groups_(groups), plane_axes_(tensors.x.rank() - 2), options_(options) {
    const Named x("x", tensors.x);
    check.within("epsilon", options.epsilon, 0);
    check.rank(x, 2, ConstTensorView::max_rank - 1, "[batch, channels, ...], with at most 7 axes");
    if (groups < 1 || tensors.x.extent(1) % groups != 0)
      check.refuse(fmt::format("the channels of {} do not divide into {} groups", describe(x), groups));
    check_tensors(check, tensors, {tensors.x.extent(1)});
  }

  Norm norm() const {
    return {true,    static_cast<float>(options_.epsilon), plane_axes_ + 1,
            groups_, parameter(options_.weight),           parameter(options_.bias)};
  }

  TensorView split(const ConstTensorView& tensor) const { return split_axis(tensor, 1, groups_); }

  LayerGradients split(const LayerGradients& gradients) const {
    return {gradients.x ? std::optional(split(*gradients.x)) : std::nullopt, parameter(gradients.weight),
            parameter(gradients.bias)};
  }

 private:
  std::optional<TensorView> parameter(const MaybeTensor& given) const {
    if (!given) return {};
    return with_unit_axes(split_axis(*given.tensor, 0, groups_), plane_axes_);
  }

  Index groups_;
  int plane_axes_;
  const GroupNormOptions& options_;
};

}  // namespace

void layer_norm(const Device& device, const ConstTensorView& x, const TensorView& y,
                const NormOptions& options) {
  normalize(device,
            plan_row_norm({device, "layer_norm"}, true, {x, options.weight, options.bias, y}, options), x, y);
}

void layer_norm_backward(const Device& device, const ConstTensorView& x, const ConstTensorView& y_gradient,
                         const LayerGradients& gradients, const NormOptions& options) {
  const Tensors tensors{x, options.weight, options.bias, {}, y_gradient, gradients};
  normalize_backward(device, plan_row_norm({device, "layer_norm_backward"}, true, tensors, options), x,
                     y_gradient, gradients);
}

void rms_norm(const Device& device, const ConstTensorView& x, const TensorView& y,
              const NormOptions& options) {
  normalize(device, plan_row_norm({device, "rms_norm"}, false, {x, options.weight, options.bias, y}, options),
            x, y);
}

void rms_norm_backward(const Device& device, const ConstTensorView& x, const ConstTensorView& y_gradient,
                       const LayerGradients& gradients, const NormOptions& options) {
  const Tensors tensors{x, options.weight, options.bias, {}, y_gradient, gradients};
  normalize_backward(device, plan_row_norm({device, "rms_norm_backward"}, false, tensors, options), x,
                     y_gradient, gradients);
}

void group_norm(const Device& device, const ConstTensorView& x, Index groups, const TensorView& y,
                const GroupNormOptions& options) {
  const Groups view({device, "group_norm"}, {x, options.weight, options.bias, y}, groups, options);
  normalize(device, view.norm(), view.split(x), view.split(y));
}

void group_norm_backward(const Device& device, const ConstTensorView& x, Index groups,
                         const ConstTensorView& y_gradient, const LayerGradients& gradients,
                         const GroupNormOptions& options) {
  const Groups view({device, "group_norm_backward"},
                    {x, options.weight, options.bias, {}, y_gradient, gradients}, groups, options);
  normalize_backward(device, view.norm(), view.split(x), view.split(y_gradient), view.split(gradients));
}

}  // namespace gridkeel::ml
