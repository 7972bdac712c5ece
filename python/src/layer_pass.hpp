#pragma once

#include <type_traits>

#include "arguments.hpp"
#include "gridkeel/ml/layers.hpp"
#include "tensor.hpp"

namespace gridkeel::python {

/// The arguments of one pass of a layer operator. Its tensors lie on the context's device, and come in the
/// order of the C++ call. A backward pass has an output for each input's gradient. What is left out is null.
class LayerPass : public Arguments {
 public:
  using Tensors = std::vector<const Tensor*>;

  LayerPass(const Context& context, Tensors inputs, Tensors outputs, const Tensor* gradient, nb::dict options)
      : Arguments(std::move(options)),
        context_(context),
        inputs_(std::move(inputs)),
        outputs_(std::move(outputs)),
        gradient_(gradient) {}

  bool is_forward() const { return gradient_ == nullptr; }
  /// By the forward pass's result.
  const ml::ConstTensorView& gradient() const { return gradient_->view; }

  ml::ConstTensorView in(std::size_t place) const { return in_if_given(place).value(); }
  ml::TensorView out(std::size_t place = 0) const { return out_if_wanted(place).value(); }
  std::optional<ml::ConstTensorView> in_if_given(std::size_t place) const { return view_at(inputs_, place); }
  std::optional<ml::TensorView> out_if_wanted(std::size_t place) const { return view_at(outputs_, place); }
  ml::PairGradients pair_gradients() const { return {out_if_wanted(0), out_if_wanted(1)}; }
  ml::LayerGradients layer_gradients() const {
    return {out_if_wanted(0), out_if_wanted(1), out_if_wanted(2)};
  }

  /// Calls kernel(device, arguments...) without the GIL.
  template <class... Parameters>
  void run(void (*kernel)(const Device&, Parameters...),
           std::type_identity_t<Parameters>... arguments) const {
    const Call call(context_);
    kernel(call.device(), arguments...);
  }

 private:
  static std::optional<ml::TensorView> view_at(const Tensors& tensors, std::size_t place) {
    if (place >= tensors.size() || tensors[place] == nullptr) return {};
    return tensors[place]->view;
  }

  const Context& context_;
  Tensors inputs_, outputs_;
  const Tensor* gradient_;
};

}  // namespace gridkeel::python
